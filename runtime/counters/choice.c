#include "runtime/counters/counters.h"

#include "base/text.h"
#include "runtime/core/runtime.h"

#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name, *counters;
} analyses[] = {
    {"cpi", "cycles,instructions"},
    /* The two sides of each ratio are neighbours, so that they are counted together. */
    {"exploration", "cycles,instructions,cache-references,cache-misses,branches,branch-misses,"
                    "page-faults,CPU_TIME,KERNEL_TIME"},
};

static struct counter_list chosen;

/* Counters that fail for one reason share a warning. */
static struct {
    const char *reason;
    size_t first; /* in chosen.missing */
} unreported;

static void report_missing(void)
{
    if (unreported.reason)
        warning("cannot count %s: %s; the run goes on without (see `taut info counters`)",
                chosen.missing + unreported.first, unreported.reason);
    unreported.reason = NULL;
}

static void note_missing(const char *name, const char *reason)
{
    size_t length = strlen(chosen.missing);
    const char *comma = length ? ", " : "";
    if (reason != unreported.reason) {
        report_missing();
        unreported.reason = reason;
        unreported.first = length + 2 < sizeof chosen.missing ? length + strlen(comma) : 0;
    }
    snprintf(chosen.missing + length, sizeof chosen.missing - length, "%s%s", comma, name);
}

static void choose(char *name)
{
    /* perf's modifier for user mode asks for what Taut does anyway. */
    if (ends_with(name, ":u"))
        name[strlen(name) - 2] = '\0';
    struct counter counter;
    const char *refusal = counter_find(name, &counter);
    if (!refusal && counter.kind == COUNTER_WALL_TIME)
        return;
    for (unsigned i = 0; !refusal && i < chosen.count; i++)
        if (strcasecmp(chosen.items[i].name, counter.name) == 0)
            return;
    if (!refusal && chosen.count == MOST_COUNTERS)
        refusal = "a run has room for 24 counters";
    if (refusal)
        note_missing(name, refusal);
    else
        chosen.items[chosen.count++] = counter;
}

/* TAU splits at colons if there is no other separator; but native events have colons inside. */
static const char *separators_of(char *list)
{
    char *colon = strchr(list, ':');
    if (!colon || strpbrk(list, ",|"))
        return ",|";
    *colon = '\0';
    bool first_is_whole = counter_is_built_in(list) || (strncasecmp(list, "PAPI_", 5) == 0 &&
                                                        strncasecmp(list, "PAPI_NATIVE", 11) != 0);
    *colon = ':';
    return first_is_whole && !equal(colon, ":u") ? ":" : ",|";
}

static void choose_all(const char *names)
{
    static char list[MOST_COUNTERS * COUNTER_NAME_SIZE];
    snprintf(list, sizeof list, "%s", names);
    char *rest = trim(list);
    const char *separators = separators_of(rest);
    for (char *name; (name = strsep(&rest, separators));)
        if (*(name = trim(name)))
            choose(name);
}

bool sampling_wanted(void)
{
    return setting_flag(SETTING_TAU_SAMPLING) || !equal(setting_text(SETTING_TAUT_COLLECT), "none");
}

bool sampling_names_counter(const char *source)
{
    return *source && strcasecmp(source, "itimer") != 0 && strcasecmp(source, "cpu-timer") != 0;
}

/* Samples of events need a metric to be shown in. The sampler itself warns of a bad source. */
static void choose_sampled(void)
{
    const char *source = setting_text(SETTING_TAU_EBS_SOURCE);
    struct counter counter;
    if (sampling_wanted() && sampling_names_counter(source) && !counter_find(source, &counter) &&
        !counter_is_clock(&counter))
        choose_all(source);
}

const struct counter_list *counters_chosen(void)
{
    static bool done;
    if (done)
        return &chosen;
    done = true;
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        if (equal(setting_text(SETTING_TAUT_COLLECT), analyses[i].name))
            choose_all(analyses[i].counters);
    if (setting_was_given(SETTING_TAU_METRICS))
        choose_all(setting_text(SETTING_TAU_METRICS));
    choose_sampled();
    report_missing();
    return &chosen;
}
