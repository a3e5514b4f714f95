/* Events are printed as they stream by; only names go through the JSON library, once each. */
#include "analysis/page/json.h"
#include "analysis/trace/exports.h"
#include "analysis/trace/matcher.h"
#include "analysis/trace/window.h"
#include "base/file.h"

#include <inttypes.h>
#include <math.h>

enum { HANDLER_THREADS = 1000000 };

struct writer {
    struct scope *scope;
    FILE *stream;
    bool as_tau, calls, values;
    string_vector regions, events; /* their fields "name" and "cat" */
    uint64_t written, arrows;
};

static char *name_fields(const char *name, const char *category)
{
    json_t *fields = json_pack("{s:o,s:o}", "name", json_text(name), "cat", json_text(category));
    char *text = json_dumps(fields, JSON_COMPACT | JSON_EMBED);
    json_decref(fields);
    if (!text)
        out_of_memory();
    return text;
}

static void prepare_names(struct writer *writer)
{
    const struct trace *trace = &writer->scope->trace;
    for (uint32_t i = 0; i < trace->regions.count; i++) {
        const struct trace_region *region = &trace->regions.items[i];
        AUTO_FREE char *function = region_function(trace, i);
        vector_push(&writer->regions,
                    name_fields(writer->as_tau ? region->name : function, region->groups));
    }
    vector_each (name, &trace->names.events.strings)
        vector_push(&writer->events, name_fields(*name, "event"));
}

/* A rank is its own number; the children of a fork come after all ranks. */
static int64_t process_id(const struct trace *trace, uint32_t lane)
{
    const struct trace_process *process = lane_process(trace, lane);
    if (!process->context)
        return process->rank;
    return (int64_t)trace->processes.items[trace->processes.count - 1].rank + 1 +
           trace->lanes.items[lane].process;
}

static int64_t thread_id(const struct trace *trace, uint32_t lane)
{
    return trace->lanes.items[lane].flags & LANE_HANDLER ? HANDLER_THREADS + (int64_t)lane
                                                         : trace->lanes.items[lane].thread;
}

/* Leaves the object open for further fields. */
static void begin_event(struct writer *writer, const char *names, char phase, uint32_t lane,
                        int64_t time)
{
    const struct trace *trace = &writer->scope->trace;
    const char *quote = writer->as_tau ? "\"" : "";
    fprintf(writer->stream,
            "%s\n{%s,\"ph\":\"%c\",\"ts\":%s%" PRId64 ".%03d%s,\"pid\":%s%" PRId64
            "%s,\"tid\":%s%" PRId64 "%s",
            writer->written++ ? "," : "", names, phase, quote, time / 1000, (int)(time % 1000),
            quote, quote, process_id(trace, lane), quote, quote, thread_id(trace, lane), quote);
}

static void write_metadata(struct writer *writer, uint32_t lane, const char *what, const char *key,
                           json_t *value)
{
    AUTO_FREE char *names = name_fields(what, "__metadata");
    begin_event(writer, names, 'M', lane, 0);
    fputs(",\"args\":", writer->stream);
    json_t *arguments = json_pack("{s:o}", key, value);
    json_dumpf(arguments, writer->stream, JSON_COMPACT);
    json_decref(arguments);
    fputc('}', writer->stream);
}

static void introduce(struct writer *writer, uint32_t index)
{
    const struct trace *trace = &writer->scope->trace;
    const struct trace_lane *lane = &trace->lanes.items[index];
    const struct trace_process *process = lane_process(trace, index);
    if (index == process->first_lane) {
        AUTO_FREE char *name = process_name(process);
        write_metadata(writer, index, "process_name", "name", json_text(name));
        write_metadata(writer, index, "process_labels", "labels", json_text(process->host));
        write_metadata(writer, index, "process_sort_index", "sort_index",
                       json_integer(lane->process));
    }
    write_metadata(writer, index, "thread_name", "name", json_text(lane->name));
    write_metadata(writer, index, "thread_sort_index", "sort_index", json_integer(index));
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): a cursor gives only names that there are
static void write_lane(struct writer *writer, uint32_t lane)
{
    if (!writer->as_tau)
        introduce(writer, lane);
    struct window window;
    window_open(&window, writer->scope, lane);
    for (struct trace_event event; window_next(&window, &event) && !ferror(writer->stream);) {
        if (event.kind <= TRACE_LEAVE && writer->calls) {
            begin_event(writer, writer->regions.items[event.frame.region],
                        event.kind == TRACE_ENTER ? 'B' : 'E', lane, event.time);
            fputc('}', writer->stream);
        } else if (event.kind == TRACE_VALUE && writer->values && isfinite(event.value)) {
            begin_event(writer, writer->events.items[event.name], 'C', lane, event.time);
            fprintf(writer->stream, ",\"args\":{\"value\":%.17g}}", event.value);
        }
    }
    window_close(&window);
}
// NOLINTEND(clang-analyzer-core.NullDereference)

static void write_arrow(void *context, const struct arrow *arrow)
{
    struct writer *writer = context;
    const struct scope *scope = writer->scope;
    if (!scope->lanes[arrow->from_lane] || !scope->lanes[arrow->to_lane] ||
        arrow->from < scope->from || arrow->to > scope->to || arrow->from > arrow->to)
        return;
    const char *names = arrow->is_message ? "\"name\":\"message\",\"cat\":\"MPI\""
                                          : "\"name\":\"launch\",\"cat\":\"device\"";
    begin_event(writer, names, 's', arrow->from_lane, arrow->from);
    fprintf(writer->stream, ",\"id\":%" PRIu64, ++writer->arrows);
    if (arrow->is_message)
        fprintf(writer->stream, ",\"args\":{\"tag\":%d,\"bytes\":%" PRIu64 "}", arrow->tag,
                arrow->bytes);
    fputc('}', writer->stream);
    begin_event(writer, names, 'f', arrow->to_lane, arrow->to);
    fprintf(writer->stream, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", writer->arrows);
}

static bool write_file(struct writer *writer, const char *path)
{
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    writer->stream = file.stream;
    prepare_names(writer);
    fputc('[', writer->stream);
    for (uint32_t lane = 0; lane < writer->scope->trace.lanes.count; lane++)
        if (writer->scope->lanes[lane])
            write_lane(writer, lane);
    if (!writer->as_tau)
        arrows_find(&writer->scope->trace, write_arrow, writer);
    fputs("\n]\n", writer->stream);
    string_vector_free(&writer->regions);
    string_vector_free(&writer->events);
    return output_commit(&file);
}

bool trace_export_chrome(struct scope *scope, const char *path)
{
    return write_file(&(struct writer){.scope = scope, .calls = true, .values = true}, path);
}

bool trace_export_tau_json(struct scope *scope, const char *path, bool calls, bool values)
{
    return write_file(
        &(struct writer){.scope = scope, .as_tau = true, .calls = calls, .values = values}, path);
}
