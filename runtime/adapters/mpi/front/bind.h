/* The MPI adapter is two objects. The front, libtaut-mpi.so, has the library's names and needs no
 * MPI. On the first call of each it looks at what the process has loaded, and only if that is the
 * MPI of this build does it load libtaut-mpi-calls.so, which has the wrappers. */
#pragma once

#include "runtime/core/runtime.h"

/* Makes the numbered wrapper forward to `real`, and returns what the stub should jump to. */
EXPORT void *taut_mpi_bind(uint32_t index, void *real);
