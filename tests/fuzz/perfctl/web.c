/* An HTTP request to `perfctl web`, which shows the experiment in FUZZ_EXPERIMENT. The input's
 * first message is the head, with TOKEN for the token; its second is the body. */
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include "cli/web/site.h"
#include "tests/fuzz/perfctl/targets.h"

/* Of 1 ms: a request that is cut short gets no reply. */
#define IDLE_TURNS (fuzz_is_thorough() ? 60000 : 5)

static struct event_base *base;
static struct desk *desk;
static struct web_site *site;

static void start(void)
{
    static struct web_subject subject;
    struct error err;
    g_autofree char *nowhere = fuzz_path("run");
    g_setenv("PERFD_RUNTIME_DIR", nowhere, TRUE);
    base = event_base_new();
    fuzz_require(web_subject_open(&subject, g_getenv("FUZZ_EXPERIMENT"), NULL, 0, &err) &&
                     (desk = desk_create(base, &subject, &err)) &&
                     (site = web_site_create(base, desk, 0, &err)),
                 "serving FUZZ_EXPERIMENT", &err);
}

static GString *request_for(struct input input)
{
    g_autoptr(GBytes) head = fuzz_next(&input);
    GString *request =
        g_string_new_len(g_bytes_get_data(head, NULL), (gssize)g_bytes_get_size(head));
    g_string_replace(request, "TOKEN", web_site_token(site), 1);
    g_string_append_printf(request, "\r\nContent-Length: %zu\r\n\r\n", input.size);
    return g_string_append_len(request, input.bytes, (gssize)input.size);
}

/* libevent drops a request whose sender has ended, so this end stays open while the desk works. */
static bool is_answered(int fd)
{
    char reply[65536];
    bool is_ok = false;
    for (int idle = 0; idle < IDLE_TURNS; idle = desk_is_busy(desk) ? 0 : idle + 1) {
        event_base_loop(base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
        const ssize_t size = recv(fd, reply, sizeof reply, MSG_DONTWAIT);
        is_ok |= size > 12 && memcmp(reply, "HTTP/1.1 200", 12) == 0;
        if (size == 0)
            break;
        if (size < 0)
            poll(&(struct pollfd){fd, POLLIN, 0}, 1, 1);
    }
    return is_ok;
}

bool fuzz_web(struct input input)
{
    /* That option names any file to read. */
    if (!input.size || memmem(input.bytes, input.size, "against", strlen("against")))
        return false;
    if (!site)
        start();
    const struct sockaddr_in address = {AF_INET, htons(web_site_port(site)),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    g_autoptr(GString) request = request_for(input);
    fuzz_require(connect(fd, (const struct sockaddr *)&address, sizeof address) == 0, "connecting",
                 NULL);
    send(fd, request->str, request->len, MSG_DONTWAIT);
    const bool is_ok = is_answered(fd);
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
    return is_ok;
}
