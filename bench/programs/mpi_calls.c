/* Prints the nanoseconds that profiling adds to each kind of MPI call: MPI_X against PMPI_X, in
 * short batches that take turns, each by its quickest. "floor" is what two bare reads of the cycle
 * counter add to PMPI_Comm_rank. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

enum { BATCH = 1000, TURNS = 300 };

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
static const int one[] = {1}, none[] = {0};
static MPI_Comm group;

/* Each step in two forms, for the prefixes MPI and PMPI. */
#define STEPS(MPI)                                                                      \
    static void MPI##_rank(void)                                                        \
    {                                                                                   \
        MPI##_Comm_rank(group, &value);                                                 \
    }                                                                                   \
    static void MPI##_allreduce(void)                                                   \
    {                                                                                   \
        MPI##_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, group);                    \
    }                                                                                   \
    static void MPI##_broadcast(void)                                                   \
    {                                                                                   \
        MPI##_Bcast(&value, 1, MPI_INT, 0, group);                                      \
    }                                                                                   \
    static void MPI##_gather(void)                                                      \
    {                                                                                   \
        MPI##_Gather(&value, 1, MPI_INT, &other, 1, MPI_INT, 0, group);                 \
    }                                                                                   \
    static void MPI##_alltoallv(void)                                                   \
    {                                                                                   \
        MPI##_Alltoallv(&value, one, none, MPI_INT, &other, one, none, MPI_INT, group); \
    }                                                                                   \
    static void MPI##_message(void)                                                     \
    {                                                                                   \
        MPI_Request request;                                                            \
        MPI##_Irecv(&other, 1, MPI_INT, 0, 0, group, &request);                         \
        MPI##_Send(&value, 1, MPI_INT, 0, 0, group);                                    \
        MPI##_Wait(&request, MPI_STATUS_IGNORE);                                        \
    }
STEPS(MPI)
STEPS(PMPI)

static void floor_around_rank(void)
{
    uint64_t start = cycles();
    PMPI_Comm_rank(group, &value);
    spent += cycles() - start;
}

static struct kind {
    const char *name;
    void (*steps[2])(void);
    int calls_in_step;
    double quickest[2];
} kinds[] = {
    {"floor", {PMPI_rank, floor_around_rank}, 1, {1, 1}},
    {"rank", {PMPI_rank, MPI_rank}, 1, {1, 1}},
    {"allreduce", {PMPI_allreduce, MPI_allreduce}, 1, {1, 1}},
    {"broadcast", {PMPI_broadcast, MPI_broadcast}, 1, {1, 1}},
    {"gather", {PMPI_gather, MPI_gather}, 1, {1, 1}},
    {"alltoallv", {PMPI_alltoallv, MPI_alltoallv}, 1, {1, 1}},
    {"message", {PMPI_message, MPI_message}, 3, {1, 1}},
};
static struct kind *const end = kinds + sizeof kinds / sizeof *kinds;

static void time_batch(struct kind *kind, int form)
{
    double start = PMPI_Wtime();
    for (int i = 0; i < BATCH; i++)
        kind->steps[form]();
    double each = (PMPI_Wtime() - start) / BATCH / kind->calls_in_step;
    if (each < kind->quickest[form])
        kind->quickest[form] = each;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &group);
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        for (struct kind *kind = kinds; kind < end; kind++)
            time_batch(kind, turn % 2);
    }
    for (struct kind *kind = kinds; kind < end; kind++)
        printf("%s %.2f\n", kind->name, (kind->quickest[1] - kind->quickest[0]) * 1e9);
    return MPI_Finalize();
}
