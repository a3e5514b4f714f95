/* The program of the manual's commands. It runs with or without a launcher. */
#include <mpi.h>
#include <stdio.h>

static double solve(int steps)
{
    double x = 0;
    for (int i = 0; i < steps; i++)
        x = (x + i) / 3;
    return x;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double own = solve(3000000), total;
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    printf("%g\n", total);
    return MPI_Finalize();
}
