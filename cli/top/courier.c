#include "cli/top/courier.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PARTING_MS 200

/* While there is a thread, it owns all but `ready_fd`. */
struct courier {
    int ready_fd;
    GThread *thread;
    struct answerer answerer;
    struct question question;
    struct answer answer;
};

struct courier *courier_create(struct error *err)
{
    const struct courier courier = {.ready_fd = eventfd(0, EFD_CLOEXEC)};
    if (courier.ready_fd >= 0)
        return g_memdup2(&courier, sizeof courier);
    error_set(err, ERROR_FAILED, "cannot make an event descriptor: %s", g_strerror(errno));
    return NULL;
}

bool courier_destroy(struct courier *courier)
{
    if (courier->thread) {
        if (poll(&(struct pollfd){.fd = courier->ready_fd, POLLIN}, 1, PARTING_MS) != 1)
            return false;
        struct answer answer = courier_receive(courier);
        answer_clear(&answer);
    }
    answerer_clear(&courier->answerer);
    close(courier->ready_fd);
    g_free(courier);
    return true;
}

int courier_fd(const struct courier *courier)
{
    return courier->ready_fd;
}

static void *carry(void *data)
{
    struct courier *courier = data;
    sigset_t of_screen;
    sigemptyset(&of_screen);
    const int numbers[] = {SIGWINCH, SIGTSTP, SIGINT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&of_screen, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &of_screen, NULL);
    courier->answer = answerer_ask(&courier->answerer, &courier->question);
    question_clear(&courier->question);
    eventfd_write(courier->ready_fd, 1);
    return NULL;
}

void courier_send(struct courier *courier, struct question question)
{
    courier->question = question;
    courier->thread = g_thread_new("courier", carry, courier);
}

struct answer courier_receive(struct courier *courier)
{
    eventfd_read(courier->ready_fd, &(eventfd_t){0});
    g_thread_join(g_steal_pointer(&courier->thread));
    return courier->answer;
}
