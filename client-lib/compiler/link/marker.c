#include "client-lib/compiler/link/marker.h"

const char marker __asm__(MARKER_NAME) = 1;
