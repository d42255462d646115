/* Hooks that do nothing, as a shared library: the least that an instrumented function can cost. */
void empty_enter(void *function, void *call_site);
void empty_exit(void *function, void *call_site);

void empty_enter(void *function, void *call_site)
{
    (void)function, (void)call_site;
}

void empty_exit(void *function, void *call_site)
{
    (void)function, (void)call_site;
}
