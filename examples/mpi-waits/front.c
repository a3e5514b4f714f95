/* A flame front crosses a rod that is divided among the ranks. Chemistry is dear only at the front,
 * so one rank at a time keeps the others waiting. Over the whole run they all do the same work,
 * which is why a profile shows no imbalance. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { CELLS = 2000, STEPS = 40, FRONT_WIDTH = 200, SUBSTEPS = 1500 };

static double heat[CELLS + 2];
static int rank, ranks;

void exchange_edges(void)
{
    int left = rank ? rank - 1 : MPI_PROC_NULL, right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Irecv(&heat[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&heat[CELLS + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&heat[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&heat[CELLS], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

void diffuse(void)
{
    for (int cell = 1; cell <= CELLS; cell++)
        heat[cell] += 0.25 * (heat[cell - 1] - 2 * heat[cell] + heat[cell + 1]);
}

void burn(int front)
{
    for (int cell = 1; cell <= CELLS; cell++) {
        int behind = front - (rank * CELLS + cell - 1);
        for (int i = 0; behind > 0 && behind <= FRONT_WIDTH && i < SUBSTEPS; i++)
            heat[cell] += 1e-3 * exp(-heat[cell]);
    }
}

double total_heat(void)
{
    double own = 0, total;
    for (int cell = 1; cell <= CELLS; cell++)
        own += heat[cell];
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double total = 0;
    for (int step = 1; step <= STEPS; step++) {
        exchange_edges();
        diffuse();
        burn(step * ranks * CELLS / STEPS);
        total = total_heat();
    }
    if (rank == 0)
        printf("heat released: %.1f\n", total);
    MPI_Finalize();
    return 0;
}
