/* Ranks that meet after each step. Rank 2 is late; with an argument, it never comes. */
#include <mpi.h>
#include <unistd.h>

static void solve(int rank)
{
    usleep(rank == 2 ? 400000 : 20000);
}

static void await_message(void)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++) {
        solve(rank);
        if (argc > 1 && rank == 2)
            await_message();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
