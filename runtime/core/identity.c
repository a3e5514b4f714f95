#include "runtime/core/identity.h"

#include "base/launch.h"
#include "base/map.h"
#include "runtime/core/clock.h"
#include "runtime/core/launch.h"
#include "runtime/core/place.h"
#include "runtime/core/proc.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 32 };

struct identity identity;

static const struct launcher {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

/* Each is the same on all ranks of a job. With none of them, jobs of one size look alike, and
 * overwrite each other's files rank by rank. */
static const char *const job_names[] = {"OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE",
                                        "PMI_JOBID", "SLURM_JOB_ID", "PALS_APID"};

/* MPICH's launcher names no job, but gives the address where it listens to each node's proxy. */
static uint64_t hydra_address(void)
{
    static const char flag[] = "--control-port";
    char path[64], command[1024];
    uint64_t birth;
    for (int pid = getppid(), steps = 0; pid && steps < MOST_ANCESTORS; steps++) {
        snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
        size_t length = proc_read(path, command, sizeof command);
        const char *found = memmem(command, length, flag, sizeof flag);
        if (found)
            return hash_bytes(found + sizeof flag, strlen(found + sizeof flag));
        if (!proc_lineage(pid, &pid, &birth))
            break;
    }
    return 0;
}

static uint64_t job_id(const struct launcher *launcher)
{
    uint64_t parts[COUNT_OF(job_names) + 2] = {identity.ranks};
    for (size_t i = 0; i < COUNT_OF(job_names); i++) {
        const char *value = getenv(job_names[i]);
        parts[i + 1] = value ? hash_bytes(value, strlen(value)) : 0;
    }
    /* Other launchers may start their daemons as a step that their first node is not in. */
    const char *step = getenv("SLURM_STEP_ID");
    if (step && launcher == &launchers[COUNT_OF(launchers) - 1])
        parts[COUNT_OF(parts) - 1] = hash_bytes(step, strlen(step));
    else if (getenv("PMI_FD"))
        parts[COUNT_OF(parts) - 1] = hydra_address();
    return hash_bytes(parts, sizeof parts);
}

static bool join_job(void)
{
    for (const struct launcher *launcher = launchers; launcher < launchers + COUNT_OF(launchers);
         launcher++) {
        const char *rank = getenv(launcher->rank);
        const char *size = getenv(launcher->size);
        if (rank && size && atoi(rank) >= 0 && atoi(size) > 1) {
            identity.rank = atoi(rank);
            identity.ranks = atoi(size);
            identity.run = job_id(launcher);
            return true;
        }
    }
    return false;
}

/* Starts with this very process, which has a record if it came here by exec. */
static bool find_measured_ancestor(struct record_header *header)
{
    char path[PATH_MAX];
    uint64_t birth;
    int pid = getpid();
    for (int parent, steps = 0; steps < MOST_ANCESTORS && pid && proc_lineage(pid, &parent, &birth);
         pid = parent, steps++)
        if (place_record_of(pid, birth, path))
            return proc_read(path, (char *)header, sizeof *header) && header->run;
    return false;
}

static uint64_t new_run(void)
{
    uint64_t seed[] = {clock_nanoseconds(CLOCK_REALTIME), clock_ticks(), getpid()};
    return hash_bytes(seed, sizeof seed) | NOT_A_LAUNCH;
}

static void announce_job(void)
{
    if (identity.rank == 0 && launch_is_shared())
        last_job_write(taut_output_directory(),
                       (struct last_job){launch_run(), identity.run,
                                         clock_nanoseconds(CLOCK_REALTIME) / 1000});
}

/* A serial program is a child in the last job of its launch. True if that is news. */
static bool join_last_job(void)
{
    if (identity.ranks || !launch_run())
        return false;
    struct last_job job = last_job_read(taut_output_directory());
    if (job.launch != launch_run() || job.run == identity.run)
        return false;
    identity.run = job.run;
    identity.child = true;
    return true;
}

void identity_find(void)
{
    struct record_header ancestor;
    bool in_job = join_job();
    if (find_measured_ancestor(&ancestor) && (!in_job || ancestor.ranks)) {
        identity = (struct identity){ancestor.run, ancestor.rank, ancestor.ranks, true,
                                     ancestor.pid == getpid()};
    } else if (!in_job) {
        identity.run = launch_run() ?: new_run();
        join_last_job();
    } else {
        /* Until it starts MPI, it may be a script's helper, which must leave context 0 free. */
        identity.child = launch_is_indirect();
        announce_job();
    }
}

void identity_write(struct record_header *header)
{
    header->run = identity.run;
    header->rank = identity.rank;
    header->ranks = identity.ranks;
    header->pid = getpid();
    if (identity.child)
        header->flags |= RECORD_CHILD;
    if (identity.replaced)
        header->flags |= RECORD_PARENT;
}

void identity_follow_jobs(struct record_header *header)
{
    if (!join_last_job())
        return;
    header->context = -1; /* one that a dump took was in the other run */
    identity_write(header);
}

/* For a job that no launcher has announced. Its ranks must agree without a message. */
static uint64_t next_run_in_launch(int ranks)
{
    return ranks == 1 ? new_run() : hash_bytes(&identity.run, sizeof identity.run) | NOT_A_LAUNCH;
}

void taut_set_rank(int rank, int ranks)
{
    struct record_header *header = taut_record_header();
    /* A program that only numbers itself often says 0 on every rank of a job. */
    if (!header || rank < 0 || (!ranks && !rank && identity.ranks))
        return;
    /* A script that ends by exec looks like no script, but may have had a job before. */
    bool follows_job = launch_run() && identity.run != launch_run();
    bool becomes_job = ranks && !identity.ranks && (launch_is_shared() || follows_job);
    identity.rank = rank;
    if (ranks)
        identity.ranks = ranks;
    if (becomes_job) {
        identity.run = next_run_in_launch(ranks);
        announce_job();
    }
    /* Of all that one tau_exec starts, the MPI program has the first claim to context 0. */
    if (ranks && launch_run()) {
        identity.child = false;
        __atomic_fetch_and(&header->flags, ~RECORD_CHILD, __ATOMIC_RELAXED);
    }
    identity_write(header);
}

void taut_set_context(int context)
{
    struct record_header *header = taut_record_header();
    if (header && context >= 0)
        header->context = context;
}
