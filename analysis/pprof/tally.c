#include "analysis/pprof/tally.h"

#include "profile/names.h"
#include "profile/views.h"

/* A loop keeps its location, since that is all that tells it from the function's other loops. */
const char *tally_spell(struct tally *tally, const char *name)
{
    text_buffer bare = {0};
    bool cutting = !tally->keep_locations && !strstr(name, "Loop:");
    for (const char *start, *end;
         cutting && (start = strstr(name, "[{")) && (end = strstr(start, "}]"));) {
        text_append_bytes(&bare, name, start - name);
        name = end + strlen("}]");
    }
    text_append(&bare, name);
    tally->scratch.count = 0;
    name_collapse(&tally->scratch, (struct span){bare.items, bare.count});
    vector_free(&bare);
    return tally->scratch.items;
}

static uint32_t learn_name(struct tally *tally, const struct profile *profile, uint32_t timer)
{
    const char *spelled = tally_spell(tally, timer_name(profile, timer));
    uint32_t name = string_table_intern(&tally->names, spelled, strlen(spelled));
    if (name == tally->sums.count)
        vector_push(&tally->sums, {.timer = timer});
    return tally->timer_names.items[timer] = name;
}

static void fill_sheet(struct tally *tally, const struct profile *profile,
                       const struct thread *table, struct sheet *sheet)
{
    while (tally->timer_names.count < profile->timers.count)
        vector_push(&tally->timer_names, NO_INDEX);
    struct sheet_line *lines = vector_reserve(&sheet->lines, table->rows.count);
    uint32_t count = 0;
    double whole = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = &table->rows.items[i];
        const struct measure *measure = &row_measure(profile, table, i)[tally->metric];
        struct figures figures = {row->calls, row->child_calls, measure->exclusive,
                                  measure->inclusive};
        uint32_t name = tally->timer_names.items[row->timer];
        if (name == NO_INDEX)
            name = learn_name(tally, profile, row->timer);
        uint32_t *line = &tally->sums.items[name].line;
        if (*line < count && lines[*line].name == name)
            figures_add(&lines[*line].figures, &figures);
        else
            lines[ *line = count++] = (struct sheet_line){name, figures};
        if (lines[*line].figures.inclusive > whole)
            whole = lines[*line].figures.inclusive;
    }
    sheet->lines.count = count;
    sheet->whole = whole;
}

void tally_thread_sheet(struct tally *tally, struct profile *profile, const struct thread *thread,
                        struct sheet *sheet)
{
    struct thread table = {0};
    if (thread->measured_tree) /* any other thread is its own table, and needs no copy */
        thread_table(profile, thread, &table);
    fill_sheet(tally, profile, thread->measured_tree ? &table : thread, sheet);
    thread_free(&table);
}

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline struct figures pick(double (*choose)(double, double), struct figures a,
                                  struct figures b)
{
    return (struct figures){choose(a.calls, b.calls), choose(a.child_calls, b.child_calls),
                            choose(a.exclusive, b.exclusive), choose(a.inclusive, b.inclusive)};
}

void tally_add(struct tally *tally, const struct sheet *thread_sheet)
{
    vector_each (line, &thread_sheet->lines) {
        struct name_sums *sums = &tally->sums.items[line->name];
        figures_add(&sums->total, &line->figures);
        if (!tally->extremes)
            continue;
        if (!sums->threads++)
            sums->min = sums->max = line->figures;
        sums->min = pick(lesser, sums->min, line->figures);
        sums->max = pick(greater, sums->max, line->figures);
    }
    double whole = thread_sheet->whole;
    tally->whole_total += whole;
    tally->whole_min = tally->threads++ ? lesser(tally->whole_min, whole) : whole;
    tally->whole_max = greater(tally->whole_max, whole);
}

/* A thread that lacks a timer counts as zero. */
static struct figures summarise(const struct name_sums *sums, enum summary summary, double threads)
{
    bool everywhere = (double)sums->threads == threads;
    struct figures total = sums->total;
    switch (summary) {
    case SUMMARY_MIN:
        return everywhere ? sums->min : pick(lesser, sums->min, (struct figures){0});
    case SUMMARY_MAX:
        return everywhere ? sums->max : pick(greater, sums->max, (struct figures){0});
    case SUMMARY_MEAN:
        return (struct figures){total.calls / threads, total.child_calls / threads,
                                total.exclusive / threads, total.inclusive / threads};
    default:
        return total;
    }
}

void tally_summary_sheet(const struct tally *tally, enum summary summary, struct sheet *sheet)
{
    double threads = (double)tally->threads;
    double wholes[] = {tally->whole_total, tally->whole_min, tally->whole_max,
                       tally->whole_total / threads};
    sheet->whole = wholes[summary];
    sheet->lines.count = 0;
    for (uint32_t name = 0; name < tally->sums.count; name++)
        vector_push(&sheet->lines, {name, summarise(&tally->sums.items[name], summary, threads)});
}

void tally_free(struct tally *tally)
{
    string_table_free(&tally->names);
    vector_free(&tally->sums);
    vector_free(&tally->timer_names);
    vector_free(&tally->scratch);
}
