/* Prints the nanoseconds that each kind of MPI call takes. "floor" is MPI_Comm_rank between two
 * bare reads of the cycle counter. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

enum { CALLS = 1000000 };

static inline uint64_t cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

static volatile uint64_t spent;
static int value, other;

static void rank(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &value);
}

static void floor_around_rank(void)
{
    uint64_t start = cycles();
    MPI_Comm_rank(MPI_COMM_WORLD, &value);
    spent += cycles() - start;
}

static void allreduce(void)
{
    MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void broadcast(void)
{
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void message(void)
{
    MPI_Request request;
    MPI_Irecv(&other, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void measure(const char *name, void (*step)(void), int calls_in_step)
{
    enum { PARTS = 20 };
    double best = 1;
    for (int part = 0; part < PARTS; part++) {
        double start = MPI_Wtime();
        for (int i = 0; i < CALLS / PARTS; i++)
            step();
        double each = (MPI_Wtime() - start) / CALLS * PARTS / calls_in_step;
        best = each < best ? each : best;
    }
    printf("%s %.2f\n", name, best * 1e9);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    measure("floor", floor_around_rank, 1);
    measure("rank", rank, 1);
    measure("allreduce", allreduce, 1);
    measure("broadcast", broadcast, 1);
    measure("message", message, 3);
    return MPI_Finalize();
}
