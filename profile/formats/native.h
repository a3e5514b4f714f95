/* Native profiles: the whole model, of one process or of many. */
#pragma once

#include "profile/profile.h"

#define NATIVE_SUFFIX ".taut"
/* What finalize calls a process's file, given rank and context. */
#define NATIVE_PROCESS_NAME "process.%d.%d" NATIVE_SUFFIX

bool native_write(struct profile *profile, const char *path);
bool native_read(struct profile *empty, const char *path);
