/* Writes the bundle of a large job without running one. This process counts a rank's worth of call
 * paths, and its record then stands for each rank in turn, relayed through the tree that
 * MPI_Finalize would use. Prints the seconds that rank 0 spent relaying, and the peak kilobytes of
 * this process, which holds a whole branch of the tree.
 *
 * Usage: simulated_job RANKS BUNDLE */
#include "runtime/adapters/mpi/bundler.h"
#include "runtime/core/runtime.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { CALLERS = 20, CALLEES = 24, EVENTS = 20 };

struct rank {
    struct bundler bundler;
    renumbering numbers; /* of the child that is being relayed */
    struct rank *parent;
};

static FILE *file;
static int ranks;
static clock_t relaying;

static uint32_t function(const char *kind, int number)
{
    AUTO_FREE char *name =
        string_format("double %s_%d(struct mesh *, int) C [{solver.c} {%d,1}-{%d,1}]  ", kind,
                      number, number, number);
    return taut_region(&(struct region_spec){.name = name});
}

static void count_paths(void)
{
    for (int caller = 0; caller < CALLERS; caller++) {
        taut_guard outer = taut_region_enter(function("phase", caller));
        for (int callee = 0; callee < CALLEES; callee++)
            taut_guard_leave(taut_region_enter(function("kernel", caller / 2 * CALLEES + callee)));
        taut_guard_leave(outer);
    }
    for (int event = 0; event < EVENTS; event++) {
        AUTO_FREE char *name = string_format("Message size sent to node %d", event);
        taut_event_add(taut_event(name), event);
    }
}

static void pass_on(const struct rank *rank)
{
    for (; rank->parent; rank = rank->parent) {
        clock_t start = rank->parent->parent ? 0 : clock();
        bundler_relay(&rank->parent->bundler, rank->bundler.packet.items, &rank->parent->numbers);
        relaying += start ? clock() - start : 0;
    }
    clock_t start = clock();
    fwrite(rank->bundler.packet.items, rank->bundler.packet.count, 1, file);
    relaying += clock() - start;
}

static void simulate(int number, struct rank *parent)
{
    struct rank rank = {.parent = parent};
    AUTO_FREE char *own = string_format("%d", 1000000 + number);
    taut_record_header()->rank = number;
    taut_record_header()->ranks = ranks;
    taut_record_header()->pid = number;
    taut_metadata("User Time (usec)", own);
    bundler_pack(&rank.bundler, taut_record_header());
    pass_on(&rank);
    for (int step = 1; !(number & step) && number + step < ranks; step *= 2) {
        rank.numbers.count = 0;
        simulate(number + step, &rank);
    }
    bundler_free(&rank.bundler);
    vector_free(&rank.numbers);
}

/* getrusage would count the process that started this one. */
static long peak_kilobytes(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (starts_with(line, "VmHWM:"))
            return atol(line + strlen("VmHWM:"));
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3 || !(file = fopen(argv[2], "w")))
        return EXIT_FAILURE;
    ranks = atoi(argv[1]);
    count_paths();
    simulate(0, NULL);
    printf("%f %ld\n", (double)relaying / CLOCKS_PER_SEC, peak_kilobytes());
    _exit(fflush(NULL) != 0); /* this process's own profile is not wanted */
}
