#include "runtime/core/mute.h"

THREAD_LOCAL unsigned taut_muted;
