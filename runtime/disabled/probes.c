/* The inline probes find an empty table, and so call the functions that do nothing. */
#include "runtime/include/taut-probe.h"

static struct taut_path nowhere;
static struct taut_path *volatile no_callees[1];
static struct taut_thread idle = {&nowhere, no_callees, 0, &nowhere.key, 0};

__thread struct taut_thread *volatile taut_thread_v1 = &idle;
