/* Files of keys, and a job's ticket. */
#include "daemon/link/ticket.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_keys(struct input input)
{
    struct error err;
    struct key_pair pair;
    struct ticket ticket;
    g_autofree char *path = fuzz_file("keys", input), *text = fuzz_text(input);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct key));
    const bool is_ticket = ticket_read(&ticket, text, &err);
    if (is_ticket)
        g_free(ticket_text(&ticket));
    ticket_clear(&ticket);
    return key_pair_read(path, &pair, &err) || keys_read_public(path, keys, &err) || is_ticket;
}
