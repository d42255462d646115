#include "lib/model/polls.h"

#include <glib.h>

static const struct {
    const char *beginning;
    enum poll_kind kind;
} polls[] = {
    {"MPI_Test", POLL_SHORT},
    {"MPI_Iprobe", POLL_SHORT},
    {"MPI_Improbe", POLL_SHORT},
    {"MPI_Win_test", POLL_PLAIN},
    {"MPI_Request_get_status", POLL_PLAIN},
};

enum poll_kind poll_kind_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(polls); i++)
        if (g_ascii_strncasecmp(name, polls[i].beginning, strlen(polls[i].beginning)) == 0)
            return polls[i].kind;
    return POLL_NONE;
}
