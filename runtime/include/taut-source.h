/* What the text inserted by the instrumentor expands to. The wrappers force-include this. */
#ifndef TAUT_SOURCE_H
#define TAUT_SOURCE_H
#pragma GCC system_header

#include "taut-probe.h"

#endif
