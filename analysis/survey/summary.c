#include "analysis/survey/summary.h"

#include "analysis/survey/phrase.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void remark_add(remark_vector *remarks, double weight, uint32_t function, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = string_vformat(format, values);
    va_end(values);
    vector_push(remarks, {text, weight, function});
}

bool starts_process(const struct profile *profile, const struct thread *thread)
{
    return thread == profile->threads.items || thread[-1].id.rank != thread->id.rank ||
           thread[-1].id.context != thread->id.context;
}

double process_sum(const struct profile *profile, const char *key)
{
    double sum = 0;
    vector_each (thread, &profile->threads) {
        if (!starts_process(profile, thread))
            continue;
        const char *value = metadata_get(profile, thread, key);
        sum += value ? strtod(value, NULL) : metadata_get(profile, thread, META_STATE) ? NAN : 0;
    }
    return sum;
}

/* A process that is killed outright leaves only the time of its last event. Whether it died then
 * or hung on cannot be told, so the time until the others' last events is given to no call. */
static struct silence find_silence(const struct survey *survey)
{
    const double shortest = 1e5; /* microseconds; hosts' calendars may differ by less */
    const struct profile *profile = survey->profile;
    double run_end = 0, first_end = INFINITY;
    int32_t rank = 0;
    vector_each (thread, &profile->threads) {
        const char *text = metadata_get(profile, thread, META_END);
        const char *state = metadata_get(profile, thread, META_STATE);
        if (!text || thread->id.context)
            continue;
        double end = strtod(text, NULL);
        run_end = fmax(run_end, end);
        if (state && equal(state, STATE_UNFINISHED) && end < first_end) {
            first_end = end;
            rank = thread->id.rank;
        }
    }
    double length = run_end - first_end;
    bool notable = length >= fmax(shortest, NOTABLE * survey_extent(survey));
    return (struct silence){notable ? length : 0, rank};
}

static void describe_run(struct summary *summary, const struct survey *survey)
{
    const struct profile *profile = survey->profile;
    /* A script's first program need not be its main one. */
    const struct strand *longest = survey->strands.items;
    vector_each (strand, &survey->strands)
        longest = strand->total > longest->total ? strand : longest;
    const char *program = metadata_get(profile, longest->thread, META_EXECUTABLE);
    summary->program = string_copy(program ? basename(program) : "Profile");
    size_t processes = 0, threads = profile->threads.count;
    vector_each (thread, &profile->threads)
        processes += starts_process(profile, thread);
    text_buffer scale = {0};
    if (survey->rank_count > 1)
        text_format(&scale, "%s ranks, ", as_count(survey->rank_count).text);
    else if (profile->threads.items[0].id.rank)
        text_format(&scale, "rank %d, ", profile->threads.items[0].id.rank);
    if (processes > survey->rank_count)
        text_format(&scale, "%s processes, ", as_count(processes).text);
    if (threads > processes)
        text_format(&scale, "%s threads, ", as_count(threads).text);
    text_append(&scale, as_value(survey, survey_extent(survey)).text);
    if (!survey->is_wall)
        text_format(&scale, " %s%s%s", survey->is_time ? "of " : "", survey->metric_name,
                    survey->rank_count > 1 ? " a rank" : "");
    summary->scale = text_take(&scale);
}

/* The thread that speaks for a member: the one that does its MPI, else its first. */
static const struct strand *lead_strand(const struct survey *survey, const struct member *member)
{
    const struct strand *first = &survey->strands.items[member->first_strand], *lead = first;
    for (const struct strand *strand = first; strand < first + member->strand_count; strand++)
        if (strand->kinds[KIND_MPI] > lead->kinds[KIND_MPI])
            lead = strand;
    return lead;
}

static void weigh_balance(struct balance *balance, const struct survey *survey)
{
    bool ranks = survey->rank_count > 1;
    double longest = survey_extent(survey);
    vector_each (member, &survey->members) {
        const struct strand *lead = lead_strand(survey, member);
        double work = lead->total - lead->kinds[KIND_MPI] - (ranks ? 0 : lead->kinds[KIND_WAIT]);
        /* A thread that only supervises, or a helper that sleeps, was never meant to work. */
        if (!ranks && work < 0.02 * longest)
            continue;
        if (work > balance->most_work) {
            balance->most_work = work;
            balance->busiest = lead->member;
        }
        balance->span = fmax(balance->span, lead->total - lead->mpi_setup);
        balance->mean_work += work;
        balance->members++;
    }
    if (balance->members < 2 || balance->most_work <= 0)
        *balance = (struct balance){0};
    else
        balance->mean_work /= balance->members;
}

static void rate_efficiency(struct summary *summary, const struct survey *survey)
{
    const struct balance *balance = &summary->balance;
    if (!balance->members)
        return;
    vector_push(&summary->efficiency,
                {"load balance", as_percent(balance->mean_work / balance->most_work)});
    if (survey->rank_count > 1 && summary->kinds[KIND_MPI] > 0)
        vector_push(&summary->efficiency,
                    {"communication efficiency", as_percent(balance->most_work / balance->span)});
}

static void derive_counters(struct summary *summary, const struct survey *survey)
{
    for (int ratio = 0; ratio < RATIO_COUNT; ratio++) {
        double value = ratio_of(ratio, survey->counts);
        if (!isnan(value))
            vector_push(&summary->counters, {ratio_specs[ratio].name, as_ratio(ratio, value)});
    }
}

static int compare_remarks(const void *a, const void *b)
{
    return descending(((const struct remark *)a)->weight, ((const struct remark *)b)->weight);
}

void summary_make(struct summary *summary, const struct survey *survey)
{
    *summary = (struct summary){0};
    describe_run(summary, survey);
    assess_trust(summary, survey);
    vector_each (strand, &survey->strands) {
        for (int kind = 0; kind < KIND_COUNT; kind++)
            summary->kinds[kind] += survey_share(survey, strand->kinds[kind]);
        if (survey->is_wall)
            find_worker(summary, survey, strand);
    }
    if (survey->is_wall)
        summary->silence = find_silence(survey);
    if (survey->is_wall && !summary->silence.length &&
        (survey->rank_count > 1 || !summary->workers.count))
        weigh_balance(&summary->balance, survey);
    rate_efficiency(summary, survey);
    derive_counters(summary, survey);
    make_findings(summary, survey);
    vector_sort(&summary->findings, compare_remarks);
}

static void remarks_free(remark_vector *remarks)
{
    vector_each (remark, remarks)
        free(remark->text);
    vector_free(remarks);
}

void summary_free(struct summary *summary)
{
    free(summary->program);
    free(summary->scale);
    remarks_free(&summary->trust);
    remarks_free(&summary->findings);
    vector_free(&summary->efficiency);
    vector_free(&summary->counters);
    vector_each (worker, &summary->workers)
        free(worker->name);
    vector_free(&summary->workers);
}
