/* What `perfctl web` serves, and to whom. */
#ifndef PERFD_CLI_WEB_SITE_H
#define PERFD_CLI_WEB_SITE_H

#include "cli/web/desk.h"

#define WEB_HOST "127.0.0.1"

/* `port` 0 is any free one. The desk is borrowed. */
struct web_site *web_site_create(struct event_base *base, struct desk *desk, uint16_t port,
                                 struct error *err);

/* Its desk must not be busy. */
void web_site_destroy(struct web_site *site);

uint16_t web_site_port(const struct web_site *site);
const char *web_site_token(const struct web_site *site);

#endif
