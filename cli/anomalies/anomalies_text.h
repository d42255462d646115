#ifndef PERFD_CLI_ANOMALIES_ANOMALIES_TEXT_H
#define PERFD_CLI_ANOMALIES_ANOMALIES_TEXT_H

#include "cli/source/view.h"

view_printer anomalies_print_text;

#endif
