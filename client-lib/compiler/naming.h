/* Names each function once: as briefly as is possible without confusing it with another. */
#ifndef PERFD_COMPILER_NAMING_H
#define PERFD_COMPILER_NAMING_H

#include "client-lib/core/adapter.h"

__attribute__((visibility("hidden"))) perfd_function_namer naming_function_at;

#endif
