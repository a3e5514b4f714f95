/* TAU's text profiles: profile.N.C.T, one a thread. */
#pragma once

#include "profile/profile.h"

/* Writes DIRECTORY/PREFIX.N.C.T for each thread; with several metrics, under MULTI__<metric>/. */
bool text_write(struct profile *profile, const char *directory, const char *prefix);
