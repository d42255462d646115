#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/store/pruning.h"
#include "lib/store/store.h"
#include "tests/unit/scratch.h"

#define USER 1234
#define RACERS 4
#define IDS_EACH 50

static void write_results(const char *dir, const struct job *job)
{
    struct error err;
    assert_int_equal(g_mkdir_with_parents(dir, 0700), 0);
    struct store *store = store_open(dir, &err);
    assert_true(store && store_write(store, job, &err));
    store_close(store);
}

static void add_job(const char *state_dir, const char *token, const char *directory)
{
    struct error err;
    g_autofree char *id = catalog_allocate(state_dir, USER, 0, &err);
    struct job *job = job_create();
    job->id = id;
    job->uid = USER;
    job->token = token;
    job->directory = directory;
    g_autofree char *dir = catalog_store_dir(state_dir, job);
    write_results(dir, job);
    json_auto_t *summary = json_pack("{ss}", "id", id);
    assert_true(catalog_update(state_dir, job, summary, &err));
    job_destroy(job);
}

static json_t *list(const char *state_dir, uid_t uid)
{
    uint64_t omitted;
    return catalog_summaries((struct shelf){state_dir, uid}, &(struct job_choice){0}, NULL, NULL,
                             &omitted);
}

static void assert_token(const char *state_dir, const char *id, const char *token)
{
    struct error err;
    struct job *job = catalog_read(state_dir, USER, id, &err);
    assert_string_equal(job ? job->token : err.message, token);
    job_destroy(job);
}

static void racing_daemons_get_different_ids(void **state)
{
    for (int racer = 0; racer < RACERS; racer++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < IDS_EACH; i++)
            if (!catalog_allocate(*state, USER, 0, NULL))
                _exit(1);
        _exit(0);
    }
    for (int racer = 0, status; racer < RACERS; racer++)
        assert_true(wait(&status) > 0 && status == 0);
    g_autofree char *next = catalog_allocate(*state, USER, 0, NULL);
    assert_string_equal(next, "201");

    g_autofree char *folder = g_strdup_printf("%s/jobs/%d", (char *)*state, USER);
    struct stat status;
    assert_int_equal(stat(folder, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

static void lists_newest_first_and_keeps_used_ids(void **state)
{
    for (int i = 1; i <= 10; i++)
        add_job(*state, i == 10 ? "newest" : "older", "");
    catalog_release(*state, USER, "10");
    g_autofree char *unused = catalog_allocate(*state, USER, 0, NULL);
    assert_string_equal(unused, "11");

    json_auto_t *jobs = list(*state, USER);
    assert_int_equal(json_array_size(jobs), 10);
    assert_string_equal(json_string_value(json_object_get(json_array_get(jobs, 1), "id")), "9");
    assert_token(*state, NULL, "newest");
    json_auto_t *others = list(*state, USER + 1);
    assert_int_equal(json_array_size(others), 0);
    g_autoptr(GArray) users = catalog_users(*state);
    assert_true(users->len == 1 && g_array_index(users, uid_t, 0) == USER);

    catalog_release(*state, USER, unused);
    g_autofree char *again = catalog_allocate(*state, USER, 0, NULL);
    assert_string_equal(again, "11");
}

/* Each racer removes its job at once, and leaves a file that only one can make. */
static void race_with_removals(const char *state_dir)
{
    for (int i = 0; i < IDS_EACH * 4; i++) {
        g_autofree char *id = catalog_allocate(state_dir, USER, 0, NULL);
        g_autofree char *proof = g_strdup_printf("%s/took-%s", state_dir, id ? id : "");
        if (!id || symlink("x", proof) != 0 ||
            !shelf_remove((struct shelf){state_dir, USER}, shelf_parse_id(id), NULL))
            _exit(1);
    }
    _exit(0);
}

static void no_id_comes_again_while_jobs_are_pruned(void **state)
{
    for (int racer = 0; racer < RACERS; racer++)
        if (fork() == 0)
            race_with_removals(*state);
    for (int racer = 0, status; racer < RACERS; racer++)
        assert_true(wait(&status) > 0 && status == 0);
}

static uint64_t sum_up_to(const uint64_t *stored, size_t count, uint64_t share)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += MIN(stored[i], share);
    return sum;
}

static void the_fair_share_is_the_largest_that_fits(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        uint64_t stored[6];
        const size_t count = g_rand_int(chance) % (G_N_ELEMENTS(stored) + 1);
        const uint64_t total = g_rand_int(chance) % 200;
        for (size_t i = 0; i < count; i++)
            stored[i] = g_rand_int(chance) % 80;
        const uint64_t share = pruning_fair_share(stored, count, total);
        assert_true(sum_up_to(stored, count, share) <= total);
        assert_true(share == PRUNE_ANY_SIZE || sum_up_to(stored, count, share + 1) > total);
    }
}

static void an_id_is_never_a_path(void **state)
{
    static const char *const ids[] = {
        "", "0", "01", "+1", " 1", "1/", "1/.", "../1234/1", "2", "99999999999999999999999",
    };
    add_job(*state, "token", "");
    assert_token(*state, "1", "token");
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        struct error err;
        assert_null(catalog_read(*state, USER, ids[i], &err));
        assert_int_equal(err.code, ERROR_NOT_FOUND);
    }
}

static void tells_what_became_of_a_directory(void **state)
{
    g_autofree char *dir = g_build_filename(*state, "results", NULL);
    struct error err;
    add_job(*state, "first", dir);
    assert_token(*state, "1", "first");
    assert_int_equal(remove_tree(dir), 0);
    assert_null(catalog_read(*state, USER, "1", &err));
    assert_mentions(err.message, "moved or deleted");
    add_job(*state, "second", dir);
    assert_null(catalog_read(*state, USER, "1", &err));
    assert_mentions(err.message, "holds another job");
}

static void assert_state_dir(const char *runtime, bool chosen, const char *base, const char *rest)
{
    g_autofree char *expected = g_strconcat(base, rest, NULL);
    g_autofree char *actual = catalog_state_dir(runtime, chosen);
    assert_string_equal(actual, expected);
}

static void finds_the_state_directory(void **state)
{
    const char *dir = *state;
    g_unsetenv("PERFD_STATE_DIR");
    g_unsetenv("XDG_STATE_HOME");
    g_setenv("HOME", dir, TRUE);
    assert_state_dir(dir, true, dir, "/state");
    assert_state_dir(dir, false, dir, "/.local/state/perfd");
    g_setenv("XDG_STATE_HOME", dir, TRUE);
    assert_state_dir(dir, false, dir, "/perfd");
    g_setenv("XDG_STATE_HOME", "/dev/null/unwritable", TRUE);
    assert_state_dir(dir, false, dir, "/state");

    g_autofree char *link = g_build_filename(dir, "state", NULL);
    assert_int_equal(symlink("linked", link), 0);
    assert_state_dir(dir, true, dir, "/linked");
    g_setenv("PERFD_STATE_DIR", "/named", TRUE);
    assert_state_dir(dir, true, "", "/named");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(racing_daemons_get_different_ids),
        scratch_test(lists_newest_first_and_keeps_used_ids),
        scratch_test(no_id_comes_again_while_jobs_are_pruned),
        cmocka_unit_test(the_fair_share_is_the_largest_that_fits),
        scratch_test(an_id_is_never_a_path),
        scratch_test(tells_what_became_of_a_directory),
        scratch_test(finds_the_state_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
