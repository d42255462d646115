#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/analysis/analysis.h"
#include "lib/model/history.h"
#include "lib/store/database.h"
#include "lib/store/store.h"
#include "tests/unit/random_job.h"
#include "tests/unit/scratch.h"

#define NFS_MAGIC 0x6969
#define NOBODY 65534

static bool on_network;

/* Takes the place of libc's in the store's code. */
int statfs(const char *path G_GNUC_UNUSED, struct statfs *status)
{
    *status = (struct statfs){.f_type = on_network ? NFS_MAGIC : 0};
    return 0;
}

struct fixture {
    const char *dir;
    GRand *random;
    struct job *job;
    struct store *store;
    struct error err;
};

#define succeeds(fixture, call) ((call) ? (void)0 : report_failure(&(fixture)->err, __LINE__))

static void report_failure(const struct error *err, int line)
{
    fail_msg("line %d: %s", line, err->message);
    abort();
}

static void write_job(struct fixture *f)
{
    struct job *snapshot = job_snapshot(f->job);
    succeeds(f, store_write(f->store, snapshot, &f->err));
    job_destroy(snapshot);
}

static struct fixture begin(const char *dir, uint32_t seed, int edits)
{
    struct fixture f = {.dir = dir, .random = g_rand_new_with_seed(seed)};
    f.job = random_job_create(f.random);
    random_job_grow(f.job, f.random, edits);
    succeeds(&f, f.store = store_open(dir, &f.err));
    write_job(&f);
    return f;
}

static void close_store(struct fixture *f)
{
    g_clear_pointer(&f->store, store_close);
}

static void end(struct fixture *f)
{
    close_store(f);
    job_destroy(f->job);
    g_rand_free(f->random);
}

static char *path_in(const char *dir, const char *name)
{
    return g_build_filename(dir, name, NULL);
}

static int count_files(const char *dir)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    int count = 0;
    while (g_dir_read_name(listing))
        count++;
    return count;
}

static void assert_same(const struct job *expected, const struct job *actual)
{
    g_autofree char *left = job_dump(expected);
    g_autofree char *right = job_dump(actual);
    size_t at = 0;
    while (left[at] && left[at] == right[at])
        at++;
    size_t from = at - MIN(at, 60);
    if (left[at] != right[at])
        fail_msg("wrote\n%.120s\nbut read\n%.120s", left + from, right + from);
}

static void assert_stored(struct fixture *f)
{
    struct job *read = store_read(f->dir, &f->err);
    succeeds(f, read);
    assert_same(f->job, read);
    job_destroy(read);
}

static sqlite3 *open_plainly(const char *dir)
{
    g_autofree char *path = path_in(dir, STORE_FILE);
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    return db;
}

static void execute(const char *dir, const char *sql)
{
    g_autoptr(sqlite3) db = open_plainly(dir);
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
}

static void assert_close(double actual, const json_t *row, const char *key)
{
    double expected = json_number_value(json_object_get(row, key));
    if (fabs(actual - expected) > 1e-9 * fabs(expected))
        fail_msg("%s is %.17g in the view and %.17g in the report", key, actual, expected);
}

/* The report and the views are computed apart, one from the model and one from derived columns. */
static void assert_views_match_report(struct fixture *f)
{
    static const char sql[] =
        "SELECT calls, inclusive_s, exclusive_s FROM regions WHERE name = ? AND kind = ?";
    json_auto_t *options = json_object();
    json_auto_t *report = analysis_run("report", f->job, options, &f->err);
    succeeds(f, report);
    const json_t *rows = json_object_get(report, "regions");
    g_autoptr(sqlite3) db = open_plainly(f->dir);
    g_autoptr(sqlite3_stmt) query = NULL;
    sqlite3_prepare_v2(db, sql, -1, &query, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        sqlite3_bind_text(query, 1, json_string_value(json_object_get(row, "name")), -1, NULL);
        sqlite3_bind_text(query, 2, json_string_value(json_object_get(row, "kind")), -1, NULL);
        assert_int_equal(sqlite3_step(query), SQLITE_ROW);
        assert_close(sqlite3_column_double(query, 0), row, "calls");
        assert_close(sqlite3_column_double(query, 1), row, "inclusive_s");
        assert_close(sqlite3_column_double(query, 2), row, "exclusive_s");
        sqlite3_reset(query);
    }
    int64_t count;
    succeeds(f, database_integer(db, "SELECT count(*) FROM regions", &count, &f->err));
    assert_int_equal(count, json_array_size(rows));
    succeeds(f, database_integer(db, "SELECT ranks FROM summary", &count, &f->err));
    assert_close((double)count, json_object_get(report, "job"), "ranks");
}

static void restart(struct fixture *f)
{
    close_store(f);
    assert_int_equal(count_files(f->dir), 1);
    job_destroy(f->job);
    succeeds(f, f->job = store_read(f->dir, &f->err));
    succeeds(f, f->store = store_open(f->dir, &f->err));
}

static void assert_image_is_same(struct fixture *f)
{
    g_autoptr(GBytes) image = store_image(f->job, &f->err);
    g_autoptr(sqlite3) db = image ? store_image_open(image, &f->err) : NULL;
    struct job *read = db ? store_read_database(db, &f->err) : NULL;
    succeeds(f, read);
    assert_same(f->job, read);
    job_destroy(read);
    sqlite3_int64 limit = -1; /* only asks */
    sqlite3_file_control(db, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit);
    assert_true(limit > 1 << 30);
}

static void random_jobs_come_back_exactly(void **state)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        g_autofree char *dir = g_strdup_printf("%s/%u", (char *)*state, seed);
        assert_int_equal(mkdir(dir, 0700), 0);
        on_network = seed % 4 == 3;
        struct fixture f = begin(dir, seed, (int)seed % 2);
        for (int round = 0; round < 12; round++) {
            random_job_grow(f.job, f.random, g_rand_int_range(f.random, 0, 6 * (int)seed + 2));
            write_job(&f);
            assert_stored(&f);
            if (g_rand_int_range(f.random, 0, 8) == 0)
                restart(&f);
        }
        assert_views_match_report(&f);
        assert_image_is_same(&f);
        end(&f);
    }
    on_network = false;
}

static void merged_slices_replace_their_parts(void **state)
{
    struct fixture f = begin(*state, 1, 1);
    for (int round = 0; round < 10; round++) {
        for (int slice = 0; slice < 500; slice++) {
            g_autoptr(GArray) changes = changes_create();
            struct process *process = job_edit_process(f.job, 0);
            process->latest_ns += g_rand_int_range(f.random, 0, 3) * 1000;
            history_append(f.job, process, changes);
        }
        write_job(&f);
        assert_stored(&f);
    }
    assert_in_range(job_edit_process(f.job, 0)->slices->len, 1, 4999);
    end(&f);
}

static void unchanged_rows_are_not_written_again(void **state)
{
    static const char sql[] = "SELECT (SELECT min(calls = 12345) FROM node) AND "
                              "(SELECT min(name LIKE '%marked') FROM region)";
    struct fixture f = begin(*state, 2, 200);
    execute(f.dir, "UPDATE node SET calls = 12345; UPDATE region SET name = 'marked'");
    for (uint32_t index = 0; index < f.job->processes->len; index++)
        job_edit_process(f.job, index)->sequence++;
    write_job(&f);
    g_autoptr(sqlite3) db = open_plainly(f.dir);
    int64_t untouched;
    succeeds(&f, database_integer(db, sql, &untouched, &f.err));
    assert_true(untouched);
    end(&f);
}

static bool name_site(struct site *site, void *context G_GNUC_UNUSED)
{
    site->function = "caller";
    site->file = "caller.c";
    site->line = 7;
    return true;
}

static void site_names_outlive_later_writes(void **state)
{
    struct fixture f = begin(*state, 3, 0);
    definitions_site(f.job->definitions, &(struct site){.module = "/app", .offset = 16});
    write_job(&f);
    succeeds(&f, store_resolve_sites_in(f.dir, name_site, NULL, &f.err));
    random_job_grow(f.job, f.random, 50);
    write_job(&f);
    close_store(&f);
    succeeds(&f, f.store = store_open(f.dir, &f.err));
    write_job(&f);
    restart(&f);
    const struct site *site = f.job->lists.sites->pdata[0];
    assert_string_equal(site->function, "caller");
    assert_string_equal(site->file, "caller.c");
    assert_int_equal(site->line, 7);
    end(&f);
}

static void another_job_is_refused(void **state)
{
    struct fixture f = begin(*state, 4, 50);
    restart(&f);
    struct job *other = job_create();
    other->token = "other";
    assert_false(store_write(f.store, other, &f.err));
    assert_mentions(f.err.message, "another job");
    job_destroy(other);
    assert_stored(&f);
    end(&f);
}

static void a_moved_directory_is_an_error_and_its_successor_unharmed(void **state)
{
    g_autofree char *dir = path_in(*state, "run");
    g_autofree char *moved = path_in(*state, "moved");
    assert_int_equal(mkdir(dir, 0700), 0);
    struct fixture first = begin(dir, 5, 50);
    assert_int_equal(rename(dir, moved), 0);
    assert_false(store_write(first.store, first.job, &first.err));
    assert_mentions(first.err.message, "moved or deleted");

    assert_int_equal(mkdir(dir, 0700), 0);
    struct fixture second = begin(dir, 6, 50);
    assert_false(store_write(first.store, first.job, &first.err));
    close_store(&first);
    first.dir = moved;
    assert_stored(&first);
    assert_stored(&second);

    assert_int_equal(remove_tree(dir), 0);
    assert_false(store_write(second.store, second.job, &second.err));
    assert_mentions(second.err.message, "moved or deleted");
    end(&first);
    end(&second);
}

static int wait_for(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static bool dies_at_commit;

/* SQLite calls this after the last row of a transaction, before it commits. */
static int die_if_asked(void *context G_GNUC_UNUSED)
{
    return dies_at_commit ? raise(SIGKILL) : 0;
}

static int add_commit_hook(sqlite3 *db)
{
    sqlite3_commit_hook(db, die_if_asked, NULL);
    return SQLITE_OK;
}

/* Each write stores its number in so many nodes that it spills from SQLite's cache to the files. */
G_GNUC_NORETURN static void die_in_third_write(const char *dir)
{
    sqlite3_auto_extension((void (*)(void))add_commit_hook);
    struct fixture f = begin(dir, 7, 1);
    struct thread *thread = process_add_thread(job_edit_process(f.job, 0));
    const struct path *root = f.job->lists.paths->pdata[0];
    const struct region *region = definitions_region(f.job->definitions, WIRE_REGION, "work");
    const struct path *path = definitions_path(f.job->definitions, root, region, NULL);
    thread_add_node(thread, NO_INDEX, root);
    for (int i = 0; i < 50000; i++)
        thread_add_node(thread, 0, path);
    for (uint64_t round = 1; round <= 3; round++) {
        uint64_t revision = job_edit_process(f.job, 0)->revision;
        thread->revision = revision;
        for (uint32_t i = 0; i < thread->nodes->len; i++) {
            struct node *node = thread_node(thread, i);
            node->calls = round;
            node->closed_ticks = node->timed_calls = node->max_ticks = INT64_MAX - round;
            node->revision = revision;
        }
        dies_at_commit = round == 3;
        store_write(f.store, f.job, NULL);
    }
    _exit(1);
}

static bool holds_second_write(const char *dir)
{
    struct error err;
    struct job *job = store_read(dir, &err);
    if (!job) {
        fprintf(stderr, "%s\n", err.message);
        return false;
    }
    const struct thread *thread = ((struct process *)job->processes->pdata[0])->threads->pdata[0];
    bool whole = thread->nodes->len == 50001;
    for (uint32_t i = 0; i < thread->nodes->len; i++)
        whole &= thread_node(thread, i)->calls == 2;
    job_destroy(job);
    return whole;
}

/* Root, whom modes do not bind, reads as another user. */
static void assert_reads_without_write_access(const char *dir)
{
    assert_int_equal(chmod(dir, 0555), 0);
    pid_t child = fork();
    if (child == 0)
        _exit((geteuid() == 0 && setuid(NOBODY) != 0) || !holds_second_write(dir));
    int status = wait_for(child);
    assert_int_equal(chmod(dir, 0755), 0);
    assert_int_equal(status, 0);
}

static void survives_a_kill(const char *dir)
{
    umask(022);
    pid_t child = fork();
    if (child == 0)
        die_in_third_write(dir);
    assert_int_equal(wait_for(child), SIGKILL);
    assert_reads_without_write_access(dir);
    assert_true(holds_second_write(dir));
    assert_int_equal(count_files(dir), on_network ? 2 : 3);

    /* As a copy that left out the index would be. */
    g_autofree char *index = path_in(dir, STORE_FILE "-shm");
    assert_int_equal(unlink(index) == 0, !on_network);
    assert_reads_without_write_access(dir);
    assert_true(holds_second_write(dir));
    assert_int_equal(count_files(dir), 2);

    struct error err;
    store_close(store_open(dir, &err));
    assert_int_equal(count_files(dir), 1);
    assert_reads_without_write_access(dir);
}

static void survives_a_kill_with_wal(void **state)
{
    survives_a_kill(*state);
}

static void survives_a_kill_on_a_network_file_system(void **state)
{
    on_network = true;
    survives_a_kill(*state);
    on_network = false;
}

static void a_full_disk_loses_nothing(void **state)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", *state, "tmpfs", 0, "size=2m") != 0) {
        print_message("cannot mount a tmpfs in a private namespace here\n");
        skip();
    }
    struct fixture f = begin(*state, 8, 100);
    struct job *before = job_snapshot(f.job);
    g_autofree char *ballast = path_in(f.dir, "ballast");
    int fd = open(ballast, O_WRONLY | O_CREAT, 0600);
    static const char block[4096];
    for (ssize_t written = 1; written > 0;)
        written = write(fd, block, sizeof block);
    close(fd);

    random_job_grow(f.job, f.random, 100);
    assert_false(store_write(f.store, f.job, &f.err));
    assert_mentions(f.err.message, "disk is full");
    struct job *read = store_read(f.dir, &f.err);
    succeeds(&f, read);
    assert_same(before, read);
    job_destroy(read);
    job_destroy(before);

    assert_int_equal(unlink(ballast), 0);
    random_job_grow(f.job, f.random, 5);
    write_job(&f);
    assert_stored(&f);
    end(&f);
    assert_int_equal(umount(*state), 0);
}

static GBytes *closed_database(const char *dir)
{
    struct fixture f = begin(dir, 9, 600);
    end(&f);
    g_autofree char *path = path_in(dir, STORE_FILE);
    char *bytes;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static void put_database(const char *dir, const void *bytes, size_t size)
{
    g_autofree char *path = path_in(dir, STORE_FILE);
    unlink(path);
    assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

static void broken_relations_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 99", "newer perfd"},
        {"PRAGMA application_id = 1", "another program"},
        {"DELETE FROM job", "holds no job"},
        {"INSERT INTO job SELECT * FROM job", "table job"},
        {"UPDATE job SET state = 'paused'", "impossible state"},
        {"DROP TABLE slice", "damaged"},
        {("DROP TABLE metric; CREATE VIEW metric AS WITH RECURSIVE m(id, name) AS "
          "(SELECT 0, '' UNION ALL SELECT id + 1, id FROM m) SELECT * FROM m"),
         "damaged"},
        {"UPDATE region SET kind = 'text' WHERE id = 1", "impossible kind"},
        {"UPDATE region SET name = 'same', kind = 'mpi' WHERE id > 0", "table region"},
        {"UPDATE path SET parent = id WHERE id = 3", "impossible parent"},
        {"UPDATE path SET parent = NULL WHERE id = 3", "impossible parent"},
        {"UPDATE path SET site = 100000 WHERE id = 3", "impossible site"},
        {"DELETE FROM process WHERE id = 0", "table process"},
        {"UPDATE process SET rank = -5", "impossible rank"},
        {"UPDATE process SET pid = 1 << 40", "impossible pid"},
        {"UPDATE process SET seconds_per_tick = 1e300", "seconds_per_tick"},
        {"UPDATE process SET slice_ns = 1 << 62", "slice_ns"},
        {"UPDATE process SET start_ns = 'soon'", "impossible start_ns"},
        {"UPDATE process_counter SET value = 9e999", "impossible value"},
        {"UPDATE node SET parent = id WHERE id = 1", "impossible parent"},
        {"UPDATE node SET parent = 0 WHERE id = 0", "impossible parent"},
        {"UPDATE node SET path = 0", "impossible path"},
        {"UPDATE node SET thread = thread + 1000", "impossible thread"},
        {"DELETE FROM node WHERE id = 1", "table node"},
        {"UPDATE node_value SET node = node + 100000", "impossible node"},
        {"UPDATE thread_frame SET node = 100000", "impossible node"},
        {"UPDATE thread_frame SET node = 0", "impossible node"},
        {"UPDATE thread SET wait_total = 0", "table thread_wait"},
        {"UPDATE thread_pair SET peer = -1 - peer", "impossible peer"},
        {"UPDATE thread_wait SET operation = 3", "impossible operation"},
        {"UPDATE slice SET end_ns = end_ns + 1", "impossible start_ns"},
    };
    g_autoptr(GBytes) intact = closed_database(*state);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_database(*state, g_bytes_get_data(intact, NULL), g_bytes_get_size(intact));
        execute(*state, cases[i][0]);
        struct error err;
        if (store_read(*state, &err))
            fail_msg("read a database after: %s", cases[i][0]);
        assert_mentions(err.message, cases[i][1]);
    }
}

static void analyse_all(const struct job *job)
{
    static const char *const analyses[] = {"report", "ranks", "comm", "stacks"};
    json_auto_t *options = json_pack("{sb sb}", "tree", true, "by_rank", true);
    for (size_t i = 0; i < G_N_ELEMENTS(analyses); i++) {
        struct error err;
        json_auto_t *result = analysis_run(analyses[i], job, options, &err);
        assert_true(result || err.code == ERROR_LIMIT);
    }
    int64_t covered_ns;
    job_destroy(history_window(job, 1000000000, &covered_ns));
}

static void damaged_bytes_give_an_error_or_a_sound_job(void **state)
{
    g_autoptr(GBytes) intact = closed_database(*state);
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    int32_t size = (int32_t)g_bytes_get_size(intact);
    int refused = 0;
    for (int round = 0; round < 200; round++) {
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(intact, NULL), (size_t)size);
        for (int flips = 1 << round % 7; flips > 0; flips--) {
            int32_t at = g_rand_int_range(random, 0, size);
            bytes[at] = (uint8_t)g_rand_int(random);
        }
        put_database(*state, bytes,
                     (size_t)(round % 10 ? size : g_rand_int_range(random, 0, size)));
        struct error err;
        struct job *job = store_read(*state, &err);
        if (job)
            analyse_all(job);
        else
            assert_mentions(err.message, STORE_FILE);
        refused += !job;
        job_destroy(job);
    }
    assert_in_range(refused, 20, 199);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(random_jobs_come_back_exactly),
        scratch_test(merged_slices_replace_their_parts),
        scratch_test(unchanged_rows_are_not_written_again),
        scratch_test(site_names_outlive_later_writes),
        scratch_test(another_job_is_refused),
        scratch_test(a_moved_directory_is_an_error_and_its_successor_unharmed),
        scratch_test(survives_a_kill_with_wal),
        scratch_test(survives_a_kill_on_a_network_file_system),
        scratch_test(a_full_disk_loses_nothing),
        scratch_test(broken_relations_are_refused),
        scratch_test(damaged_bytes_give_an_error_or_a_sound_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
