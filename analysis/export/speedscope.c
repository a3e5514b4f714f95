/* Speedscope's "evented" profile: the tree laid out from left to right, costliest callee first. */
#include "analysis/export/trees.h"
#include "profile/formats/json.h"

#include <math.h>

struct layout {
    FILE *stream;
    const struct survey *survey;
    double at;
};

static void put_text(FILE *stream, const char *before, const char *text)
{
    text_buffer json = {0};
    json_append_text(&json, text);
    fprintf(stream, "%s%s", before, json.items);
    vector_free(&json);
}

static void put_frame(FILE *stream, const struct function *function)
{
    put_text(stream, "\n{\"name\":", function->name);
    if (function->file)
        put_text(stream, ",\"file\":", function->file);
    if (function->line)
        fprintf(stream, ",\"line\":%u", function->line);
    fputs("}", stream);
}

static bool put_event(void *context, uint32_t index, bool entering)
{
    struct layout *layout = context;
    const struct path *path = &layout->survey->paths.items[index];
    layout->at += entering ? 0 : fmax(0, path->self);
    fprintf(layout->stream, "%s\n{\"type\":\"%c\",\"frame\":%u,\"at\":%.3f}",
            entering && !index ? "" : ",", entering ? 'O' : 'C', path->function, layout->at);
    return true;
}

void speedscope_write(FILE *stream, const struct survey *survey)
{
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
          "\"exporter\":\"taut\",\"shared\":{\"frames\":[",
          stream);
    vector_each (function, &survey->functions) {
        fputs(function == survey->functions.items ? "" : ",", stream);
        put_frame(stream, function);
    }
    put_text(stream, "]},\n\"profiles\":[{\"type\":\"evented\",\"name\":", survey->metric_name);
    fprintf(stream, ",\"unit\":\"%s\",\"startValue\":0,\"events\":[",
            survey->is_time ? "microseconds" : "none");
    struct layout layout = {stream, .survey = survey};
    survey_walk(survey, put_event, &layout);
    fprintf(stream, "],\"endValue\":%.3f}]}\n", layout.at);
}
