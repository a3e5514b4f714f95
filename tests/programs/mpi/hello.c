/* With an argument, rank 1 dies before MPI_Finalize. Built as a library, it is a late plug-in. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (argc > 1 && rank == 1)
        raise(SIGKILL);
    if (rank == 0)
        printf("sum %d\n", sum);
    return MPI_Finalize();
}
