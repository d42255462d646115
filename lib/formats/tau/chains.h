/* The names of a profile's timers, and the chains "a => b => c" of them. Equal ones are one object,
 * which all files share. */
#ifndef PERFD_FORMATS_TAU_CHAINS_H
#define PERFD_FORMATS_TAU_CHAINS_H

#include "lib/formats/builder.h"
#include "lib/formats/tau/file.h"

struct tau_name {
    const char *text;
    const char *real_text;
    enum node_flag repeats; /* NODE_SAMPLED, NODE_REPEATED or 0 */
    enum wire_kind kind;
    bool has_groups;
    bool is_phase;
    const struct region *region; /* NULL until tau_name_region */
    struct tau_chain *alone;     /* the chain of only this name */
};

struct tau_chain {
    struct tau_chain *prefix; /* without its last name; NULL if that is its only one */
    struct tau_name *last;
    struct tau_chain *suffix; /* NULL until tau_chain_suffix */
    uint32_t length;
    uint32_t slot; /* for the user of the chains */
};

struct tau_chains;

struct tau_chains *tau_chains_create(struct builder *builder);
void tau_chains_destroy(struct tau_chains *chains);

/* NULL past BUILDER_DEPTH_MAX or BUILDER_PATHS_MAX. */
struct tau_chain *tau_chains_find(struct tau_chains *chains, const struct tau_timer *timer);

/* Without its first name, of which it must have several. NULL if no timer begins so. */
struct tau_chain *tau_chain_suffix(struct tau_chains *chains, struct tau_chain *chain);

void tau_chains_rename(struct tau_chains *chains, const char *written, const char *real);
const struct region *tau_name_region(struct tau_chains *chains, struct tau_name *name);

/* Of "NAME [{FILE} {LINE,...". Without such a place it returns the name's length, and NULL. */
size_t tau_split_place(const char *name, char **file, uint32_t *line);

#endif
