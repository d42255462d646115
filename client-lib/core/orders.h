/* Carries out what the daemon asks of a running process. */
#ifndef PERFD_CORE_ORDERS_H
#define PERFD_CORE_ORDERS_H

#include "lib/wire/codec.h"

/* For the reporter: the records of one message. */
void orders_obey(struct wire_reader *records);

#endif
