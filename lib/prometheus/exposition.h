/* A page in Prometheus's text format, filled in any order. */
#ifndef PERFD_PROMETHEUS_EXPOSITION_H
#define PERFD_PROMETHEUS_EXPOSITION_H

#include <glib.h>

#include "lib/prometheus/families.h"

#define EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct exposition *exposition_create(void);

/* The page; the exposition is used up. */
GBytes *exposition_finish(struct exposition *page);

/* `labels` is from exposition_label, or NULL. A value that is NAN, the unknown, gives no series. */
void exposition_add(struct exposition *page, enum family family, const char *labels, double value);

/* `labels` (may be NULL) and one more, whose value is any text. A long one is cut, and ends in a
 * digest that keeps it apart from others. Free the result with g_free. */
char *exposition_label(const char *labels, const char *name, const char *value);

#endif
