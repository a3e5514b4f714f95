/* Sources that TAU's instrumentor wrote include this. */
#include "../TAU.h"
