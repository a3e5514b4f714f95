/* Excludes the routines whose probes cost most, until the rest fit the budget. */
#include "analysis/suggest/plan.h"
#include "base/file.h"
#include "base/message.h"
#include "select-files/select.h"

#include <math.h>

/* A probe also costs what no estimate sees: it stops inlining, and takes registers and cache. So
 * the estimate is brought down to this part of the budget. */
static const double budget_share = 0.125;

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

size_t plan_choose(struct plan *plan)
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
bool plan_write(const struct plan *plan, const char *summary)
{
    struct selection earlier = {0};
    struct output_file file;
    bool good = !plan->base || selection_read(&earlier, plan->base);
    AUTO_FREE char *base_text = string_copy(earlier.text ?: "");
    selection_free(&earlier);
    if (!good || !output_open(&file, plan->output))
        return false;
    fprintf(file.stream, "# From `taut select suggest`: %s.\n", summary);
    write_rules(plan, file.stream);
    fprintf(file.stream, "%s%s", *base_text ? "\n" : "", skip_bom(base_text));
    return output_commit(&file);
}
