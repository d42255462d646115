/* A profile hook that does nothing: what Python before 3.12 spends on calling any. */
int on_event(void *data, void *frame, int event, void *argument);

int on_event(void *data, void *frame, int event, void *argument)
{
    (void)data, (void)frame, (void)event, (void)argument;
    return 0;
}
