/* What the generator reads, once preprocessed: every function that the installed MPI declares. */
#define __attribute__(ignored)
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0 /* removed from the standard, but still exported */

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

/* In Open MPI these are macros in C, and functions in Fortran. */
#undef MPI_Aint_add
#undef MPI_Aint_diff
MPI_Aint MPI_Aint_add(MPI_Aint base, MPI_Aint displacement);
MPI_Aint MPI_Aint_diff(MPI_Aint first, MPI_Aint second);
