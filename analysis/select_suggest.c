/* `taut select suggest`: excludes the routines whose probes cost most, until the rest fit a budget.
 * The unit of choice is a function's text, since one rule takes all timers that have it. */
#include "base/command.h"
#include "base/file.h"
#include "profile/load.h"
#include "profile/names.h"
#include "profile/views.h"
#include "select-files/select.h"

#include <getopt.h>
#include <math.h>

/* A probe also costs what no estimate sees: it stops inlining, and takes registers and cache. So
 * the estimate is brought down to this part of the budget. */
static const double budget_share = 0.25;
/* For profiles that do not say what their probes cost. It is about what TAU's do. */
static const double foreign_call_microseconds = 1;
static const double largest_foreign_share = 0.9;

struct thread_cost {
    uint32_t thread;
    double microseconds;
};

struct candidate {
    uint32_t function; /* in plan.functions */
    double calls, inclusive, overhead;
    VECTOR(struct thread_cost) costs;
    const char *kept_because;
    bool throttled, hooked, excluded;
};

struct plan {
    struct profile profile;
    struct string_table functions;
    VECTOR(struct candidate) candidates; /* by function, until sorted */
    uint32_t *function_of_timer;         /* NO_INDEX if no select file can exclude it */
    double *overheads;                   /* by thread: what is left */
    double plain_time;                   /* of the longest thread, without its overhead */
    bool guessed;

    double budget; /* percent */
    string_vector keep;
    const char *base, *output;
};

static struct candidate *candidate_of(const struct plan *plan, uint32_t timer)
{
    uint32_t function = plan->function_of_timer[timer];
    return function == NO_INDEX ? NULL : &plan->candidates.items[function];
}

static void keep(struct candidate *candidate, const char *reason)
{
    if (candidate && !candidate->kept_because)
        candidate->kept_because = reason;
}

/* A timer placed by hand has neither a location nor the compiler hooks' group. */
static bool is_routine(const struct profile *profile, uint32_t timer, struct name_parts parts)
{
    return timer_kind(profile, timer) == TIMER_CODE && parts.function.length &&
           *parts.function.start != '[' && !starts_with(parts.function.start, "addr=") &&
           (parts.file.length || groups_include(timer_groups(profile, timer), "TAU_DEFAULT") ||
            strstr(timer_name(profile, timer), "[THROTTLED]"));
}

static void find_candidates(struct plan *plan)
{
    const struct profile *profile = &plan->profile;
    plan->function_of_timer = allocate(profile->timers.count, sizeof(uint32_t));
    for (uint32_t timer = 0; timer < profile->timers.count; timer++) {
        const char *name = timer_name(profile, timer);
        struct name_parts parts = name_split(name);
        plan->function_of_timer[timer] = NO_INDEX;
        if (!is_routine(profile, timer, parts))
            continue;
        uint32_t function =
            string_table_intern(&plan->functions, parts.function.start, parts.function.length);
        if (function == plan->candidates.count)
            vector_push(&plan->candidates, {.function = function});
        plan->function_of_timer[timer] = function;
        struct candidate *candidate = &plan->candidates.items[function];
        candidate->throttled |= strstr(name, "[THROTTLED]") != NULL;
        candidate->hooked |= strstr(name, ",0}]") != NULL;
        struct select_routine routine = {plan->functions.strings.items[function], NULL, false};
        if (select_routine_matches("::main", &routine))
            keep(candidate, "it is the main program");
        vector_each (pattern, &plan->keep)
            if (select_routine_matches(*pattern, &routine))
                keep(candidate, "of --keep");
    }
}

/* Without call paths, any routine that calls something may be the one that calls MPI. */
static void keep_all_callers(struct plan *plan, const struct thread *thread)
{
    vector_each (row, &thread->rows)
        if (row->child_calls > 0)
            keep(candidate_of(plan, row->timer), "it may lead to MPI; TAU_CALLPATH=1 would tell");
}

static void keep_ways_to_mpi(struct plan *plan, const struct thread *thread)
{
    AUTO_FREE bool *leads_to_mpi = allocate(plan->profile.timers.count, sizeof(bool));
    AUTO_FREE bool *on_the_way = allocate(thread->nodes.count, sizeof(bool));
    bool has_mpi = false, has_paths = thread->measured_tree;
    for (size_t at = thread->nodes.count; at--;) {
        const struct node *node = &thread->nodes.items[at];
        enum timer_kind kind = timer_kind(&plan->profile, node->timer);
        bool is_mpi = groups_include(timer_groups(&plan->profile, node->timer), "MPI");
        has_mpi |= is_mpi;
        leads_to_mpi[node->timer] |= on_the_way[at];
        if (node->parent == NO_INDEX)
            continue;
        has_paths |= node->parent != 0;
        on_the_way[node->parent] |= is_mpi || on_the_way[at];
        if (kind == TIMER_LOOP)
            keep(candidate_of(plan, thread->nodes.items[node->parent].timer),
                 "its loops are timed");
    }
    vector_each (node, &thread->nodes)
        if (leads_to_mpi[node->timer])
            keep(candidate_of(plan, node->timer), "it leads to MPI calls");
    if (has_mpi && !has_paths)
        keep_all_callers(plan, thread);
}

static void charge(struct plan *plan, uint32_t thread, uint32_t timer, double microseconds)
{
    struct candidate *candidate = candidate_of(plan, timer);
    plan->overheads[thread] += microseconds;
    if (!candidate)
        return;
    candidate->overhead += microseconds;
    if (!candidate->costs.count ||
        candidate->costs.items[candidate->costs.count - 1].thread != thread)
        vector_push(&candidate->costs, {thread, 0});
    candidate->costs.items[candidate->costs.count - 1].microseconds += microseconds;
}

static bool is_timed_row(const struct profile *profile, const struct row *row)
{
    return timer_kind(profile, row->timer) < TIMER_SAMPLE;
}

static double cost_of_a_call(struct plan *plan, const struct thread *thread, double time,
                             double calls)
{
    const char *stated = metadata_get(&plan->profile, thread, META_OVERHEAD);
    plan->guessed |= !stated;
    return stated ? strtod(stated, NULL) / calls
                  : fmin(foreign_call_microseconds, largest_foreign_share * time / calls);
}

static void tally_thread(struct plan *plan, uint32_t index)
{
    const struct profile *profile = &plan->profile;
    const struct thread *thread = &profile->threads.items[index];
    double time = 0, calls = 0;
    vector_each (row, &thread->rows) {
        if (!is_timed_row(profile, row))
            continue;
        double inclusive = row_measure(profile, thread, row - thread->rows.items)->inclusive;
        struct candidate *candidate = candidate_of(plan, row->timer);
        time = fmax(time, inclusive);
        calls += row->calls;
        if (candidate) {
            candidate->calls += row->calls;
            candidate->inclusive += inclusive;
        }
    }
    if (thread->measured_tree) {
        vector_each (node, &thread->nodes)
            charge(plan, index, node->timer, node->overhead);
    } else if (calls > 0) {
        double each = cost_of_a_call(plan, thread, time, calls);
        vector_each (row, &thread->rows)
            if (is_timed_row(profile, row))
                charge(plan, index, row->timer, each * row->calls);
    }
    const char *compensated = metadata_get(profile, thread, "TAU_COMPENSATE");
    if (!compensated || !equal(compensated, "on"))
        time = fmax(time - plan->overheads[index], time * (1 - largest_foreign_share));
    plan->plain_time = fmax(plan->plain_time, time);
    keep_ways_to_mpi(plan, thread);
}

static double percent_of_run(const struct plan *plan, double microseconds)
{
    return plan->plain_time > 0 ? 100 * microseconds / plan->plain_time : 0;
}

/* Threads run side by side, so the one that pays most sets the slowdown. */
static double overhead_percent(const struct plan *plan)
{
    double worst = 0;
    for (size_t thread = 0; thread < plan->profile.threads.count; thread++)
        worst = fmax(worst, plan->overheads[thread]);
    return percent_of_run(plan, worst);
}

static bool worth_excluding(const struct plan *plan, const struct candidate *candidate)
{
    /* TAU stopped counting these, so they cost more than the profile shows. */
    if (candidate->throttled)
        return true;
    double aim = plan->budget * budget_share;
    vector_each (cost, &candidate->costs)
        if (percent_of_run(plan, plan->overheads[cost->thread]) > aim &&
            percent_of_run(plan, cost->microseconds) > aim / 1000)
            return true;
    return false;
}

/* Wildcards and quotes in a name cannot be escaped, but `?` matches them. */
static char *pattern_of(const struct plan *plan, const struct candidate *candidate)
{
    char *pattern = string_copy(plan->functions.strings.items[candidate->function]);
    for (char *at = pattern; (at = strpbrk(at, "#\"\r\n"));)
        *at = '?';
    return pattern;
}

static bool would_take_a_kept_one(const struct plan *plan, const struct candidate *candidate)
{
    AUTO_FREE char *pattern = pattern_of(plan, candidate);
    vector_each (other, &plan->candidates) {
        struct select_routine routine = {plan->functions.strings.items[other->function], NULL,
                                         false};
        if (other->kept_because && select_routine_matches(pattern, &routine))
            return true;
    }
    return false;
}

static int costliest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = (a->overhead < b->overhead) - (a->overhead > b->overhead);
    return order ? order : (a->function > b->function) - (a->function < b->function);
}

static size_t choose(struct plan *plan)
{
    size_t chosen = 0;
    vector_sort(&plan->candidates, costliest_first);
    vector_each (candidate, &plan->candidates) {
        if (candidate->kept_because || !worth_excluding(plan, candidate) ||
            would_take_a_kept_one(plan, candidate))
            continue;
        candidate->excluded = true;
        chosen++;
        vector_each (cost, &candidate->costs)
            plan->overheads[cost->thread] -= cost->microseconds;
    }
    return chosen;
}

static void write_rules(const struct plan *plan, FILE *stream)
{
    fputs("BEGIN_EXCLUDE_LIST\n", stream);
    vector_each (candidate, &plan->candidates) {
        AUTO_FREE char *pattern = pattern_of(plan, candidate);
        if (candidate->excluded)
            fprintf(stream, "# %s%.0f calls of %.3g us; their probes cost %.3g s\n\"%s\"\n",
                    candidate->throttled ? "over " : "", candidate->calls,
                    candidate->inclusive / fmax(candidate->calls, 1), candidate->overhead / 1e6,
                    pattern);
        else if (candidate->kept_because &&
                 percent_of_run(plan, candidate->overhead / (double)plan->profile.threads.count) >
                     plan->budget / 10)
            fprintf(stream, "# Kept, though its probes cost %.3g s, because %s: %s\n",
                    candidate->overhead / 1e6, candidate->kept_because, pattern);
    }
    fputs("END_EXCLUDE_LIST\n", stream);
}

/* The earlier rules come last, since the end of the file may be what closes their section. */
static bool write_file(const struct plan *plan, const char *summary)
{
    struct selection earlier = {0};
    text_buffer base = {0};
    struct output_file file;
    bool good = !plan->base ||
                (selection_read(&earlier, plan->base) &&
                 (file_read(plan->base, SELECT_FILE_LIMIT, &base) || fail_at(plan->base, 0, "%m")));
    AUTO_FREE char *base_text = text_take(&base);
    selection_free(&earlier);
    if (!good || !output_open(&file, plan->output))
        return false;
    fprintf(file.stream, "# From `taut select suggest`: %s.\n", summary);
    write_rules(plan, file.stream);
    fprintf(file.stream, "%s%s", *base_text ? "\n" : "", skip_bom(base_text));
    return output_commit(&file);
}

static void advise(const struct plan *plan)
{
    bool hooked = false;
    vector_each (candidate, &plan->candidates)
        hooked |= candidate->excluded && candidate->hooked;
    if (plan->guessed)
        notice(
            "the profile does not say what its probes cost, so a call is taken to cost up to %g us",
            foreign_call_microseconds);
    if (overhead_percent(plan) > plan->budget)
        warning("that is still over the budget of %g%%: the rest is in MPI calls, loops, timers "
                "placed by hand and the routines that are kept",
                plan->budget);
    if (hooked)
        notice("rebuild with -optTauSelectFile=FILE; a routine that keeps its compiler hook still "
               "costs a few nanoseconds a call");
}

static bool suggest(struct plan *plan)
{
    struct profile *profile = &plan->profile;
    if (!metric_count(profile) || !strstr(metric_name(profile, 0), "TIME"))
        return fail("the profile has no time, only counters");
    profile_derive_trees(profile);
    find_candidates(plan);
    plan->overheads = allocate(profile->threads.count, sizeof(double));
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        tally_thread(plan, thread);
    double before = overhead_percent(plan);
    size_t chosen = choose(plan);
    double after = overhead_percent(plan);
    AUTO_FREE char *summary =
        chosen
            ? string_format("excluding %zu of %zu routines should bring the overhead from %.1f%% "
                            "to %.1f%%, and save %.3g s",
                            chosen, plan->candidates.count, before, after,
                            (before - after) * plan->plain_time / 1e8)
            : string_format("the overhead is about %.1f%%, and no routine is worth excluding",
                            before);
    if (!write_file(plan, summary))
        return false;
    notice("%s", summary);
    advise(plan);
    return true;
}

static void plan_free(struct plan *plan)
{
    vector_each (candidate, &plan->candidates)
        vector_free(&candidate->costs);
    vector_free(&plan->candidates);
    vector_free(&plan->keep);
    string_table_free(&plan->functions);
    free(plan->function_of_timer);
    free(plan->overheads);
    profile_free(&plan->profile);
}

extern const struct command select_suggest_command;
enum { BUDGET = FLAG_LONG_ONLY, KEEP, BASE };

static int run(int argc, char **argv)
{
    struct plan plan = {.budget = 5, .output = "-"};
    for (int key; (key = command_next_flag(&select_suggest_command, argc, argv));) {
        if (key == BUDGET && ends_with(optarg, "%"))
            optarg[strlen(optarg) - 1] = '\0';
        if (key == BUDGET)
            plan.budget = flag_number("--budget", optarg, 0, 1000);
        else if (key == KEEP)
            vector_push(&plan.keep, optarg);
        else if (key == BASE)
            plan.base = optarg;
        else
            plan.output = optarg;
    }
    bool good =
        profile_load(&plan.profile, argv + optind, (size_t)(argc - optind)) && suggest(&plan);
    plan_free(&plan);
    return !good;
}

const struct command select_suggest_command = {
    .name = "taut select suggest",
    .operands = "[PROFILE...]",
    .summary = "Writes a select file that brings the overhead under a budget.",
    .details = "The main program, routines with timed loops and those on the way to MPI calls are\n"
               "always kept. Rebuild with -optTauSelectFile=FILE to get the whole saving.",
    .flags =
        (const struct flag[]){
            {BUDGET, "budget", "PERCENT", "The overhead to allow; 5 unless told."},
            {KEEP, "keep", "PATTERN", "Never exclude these routines. May be repeated."},
            {BASE, "base", "FILE", "Add to this select file, which the profile was made with."},
            {'o', "output", "FILE", "Write here and not to standard output."},
            {0},
        },
    .run = run,
};
