#include "analysis/paraprof/communication.h"

#include "base/file.h"
#include "profile/formats/csv.h"
#include "profile/formats/rows.h"

#define CONTEXT_MARK " : "

static const char *const figure_names[] = {"CALLS", "MAX", "MIN", "MEAN", "STDDEV", "VOLUME"};

/* What an event's name says. */
struct route {
    int32_t receiver; /* -1 for another kind of event */
    VECTOR(uint32_t) columns;
};

struct delivery {
    int32_t sender, receiver;
    const struct event_row *event;
};

struct matrix {
    struct string_table columns;
    VECTOR(struct route) routes; /* by event */
    VECTOR(struct delivery) deliveries;
};

static void add_route(struct matrix *matrix, const char *name)
{
    const char *rest;
    struct route *route = vector_push(&matrix->routes, {.receiver = event_receiver(name, &rest)});
    if (route->receiver < 0)
        return;
    if (!starts_with(rest, CONTEXT_MARK)) {
        vector_push(&route->columns, 0);
        return;
    }
    struct index_map seen = {0}; /* a recursive timer counts once */
    struct span frame;
    for (const char *path = rest + strlen(CONTEXT_MARK); path_next_frame(&path, &frame);) {
        uint32_t column = string_table_intern(&matrix->columns, frame.start, frame.length);
        if (column && index_map_intern(&seen, column, route->columns.count) == route->columns.count)
            vector_push(&route->columns, column);
    }
    index_map_free(&seen);
}

static int compare_deliveries(const void *a, const void *b)
{
    const struct delivery *left = a;
    const struct delivery *right = b;
    if (left->sender != right->sender)
        return left->sender < right->sender ? -1 : 1;
    return (left->receiver > right->receiver) - (left->receiver < right->receiver);
}

static void gather(struct matrix *matrix, const struct profile *profile)
{
    string_table_intern(&matrix->columns, "All Paths", strlen("All Paths"));
    vector_each (name, &profile->events.strings)
        add_route(matrix, *name);
    vector_each (thread, &profile->threads) {
        vector_each (event, &thread->events) {
            int32_t receiver = matrix->routes.items[event->event].receiver;
            if (receiver >= 0 && event->count > 0)
                vector_push(&matrix->deliveries, {thread->id.rank, receiver, event});
        }
    }
    vector_sort(&matrix->deliveries, compare_deliveries);
}

static void write_heading(const struct matrix *matrix, FILE *stream)
{
    text_buffer line = {0};
    text_append(&line, "x cord,y coord,z coord"); /* ParaProf's spelling */
    vector_each (column, &matrix->columns.strings) {
        for (size_t i = 0; i < COUNT_OF(figure_names); i++) {
            AUTO_FREE char *title = string_format(" %s %s", *column, figure_names[i]);
            cell_append(&line, ',', title);
        }
    }
    fprintf(stream, "%s\n", line.items);
    vector_free(&line);
}

/* Writes the pair of ranks whose deliveries start at `first`, and returns where they end. */
static size_t write_pair(const struct matrix *matrix, size_t first, FILE *stream)
{
    const struct delivery *deliveries = matrix->deliveries.items;
    AUTO_FREE struct event_row *sums = allocate(matrix->columns.strings.count, sizeof *sums);
    size_t end = first;
    for (; end < matrix->deliveries.count &&
           !compare_deliveries(&deliveries[first], &deliveries[end]);
         end++)
        vector_each (column, &matrix->routes.items[deliveries[end].event->event].columns)
            event_combine(&sums[*column], deliveries[end].event);
    text_buffer line = {0};
    cells_append_numbers(&line, ',',
                         (double[]){deliveries[first].receiver, deliveries[first].sender, 0}, 3);
    for (size_t column = 0; column < matrix->columns.strings.count; column++) {
        const struct event_row *sum = &sums[column];
        double figures[] = {sum->count,
                            sum->max,
                            sum->min,
                            sum->mean,
                            event_deviation(sum),
                            sum->count * sum->mean};
        cells_append_numbers(&line, ',', figures, COUNT_OF(figures));
    }
    fprintf(stream, "%s\n", line.items);
    vector_free(&line);
    return end;
}

static bool write_matrix(const struct matrix *matrix, const char *path)
{
    struct output_file file;
    if (!matrix->deliveries.count)
        return fail("the profile has no communication matrix; run with TAU_COMM_MATRIX=1");
    if (!output_open(&file, path))
        return false;
    write_heading(matrix, file.stream);
    for (size_t next = 0; next < matrix->deliveries.count;)
        next = write_pair(matrix, next, file.stream);
    return output_commit(&file);
}

bool communication_write(struct profile *profile, const char *path)
{
    struct matrix matrix = {0};
    gather(&matrix, profile);
    bool written = write_matrix(&matrix, path);
    vector_each (route, &matrix.routes)
        vector_free(&route->columns);
    vector_free(&matrix.routes);
    vector_free(&matrix.deliveries);
    string_table_free(&matrix.columns);
    return written;
}
