/* A whole daemon inside the fuzzer. It is a system daemon, which writes to no path and listens on
 * no port that an input names. A start takes as long as many inputs, so each serves several. */
#ifndef PERFD_TESTS_FUZZ_PLAYED_H
#define PERFD_TESTS_FUZZ_PLAYED_H

#include "daemon/daemon.h"
#include "tests/fuzz/fuzz.h"

/* Call once for each input. */
struct daemon *played_daemon(bool has_parent);

/* If the message is a client's report, takes it in, so that the others have a job to refer to. */
bool played_report(struct daemon *daemon, GBytes *message);

/* Lets the loop do what is due. */
void played_turn(struct daemon *daemon);

/* The input as the frames of one connection: from its parent if it has one, else from a child.
 * False if the daemon has ended it. */
bool played_link(struct daemon *daemon, struct input input);

#endif
