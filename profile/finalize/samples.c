/* Samples, from the record into the model. */
#include "record/samples.h"

#include "profile/finalize/addresses.h"
#include "profile/finalize/work.h"

#include <inttypes.h>
#include <math.h>

/* Below this share of the samples, missing names are not worth a notice. */
#define NOTICEABLE_SHARE 0.05

struct reading {
    struct finalization *work;
    uint32_t source_metric;      /* that the user's source counts too, or NO_INDEX */
    struct index_map modules;    /* by the record's id */
    VECTOR(uint32_t) module_ids; /* the other way round */
    struct index_map offsets;    /* numbered, to make keys of */
    struct index_map locations;  /* by module and offset's number */
    struct index_map frames;     /* by thread and frame's number: the sample */
    struct thread_reading {
        struct index_map outermost; /* samples, by node and location */
        struct index_map callees;   /* by caller and location */
    } * threads;
};

static const char *special_name(uint64_t place)
{
    return place == PLACE_OVERHEAD       ? FUNCTION_OVERHEAD
           : place == PLACE_KERNEL       ? FUNCTION_KERNEL
           : place == PLACE_VDSO         ? "[vdso: clock_gettime and kin]"
           : place == PLACE_UNSAMPLED    ? "[after the last sample]"
           : place == PLACE_LOST_CALLERS ? "[unknown callers]"
                                         : NULL;
}

static uint32_t module_for(struct reading *reading, uint32_t id)
{
    uint32_t module = index_map_find(&reading->modules, id);
    const struct known_module *known = module == NO_INDEX ? module_of(reading->work, id) : NULL;
    if (!known)
        return module;
    vector_push(&reading->module_ids, id);
    return index_map_intern(&reading->modules, id,
                            code_add_module(reading->work->profile, known->block));
}

static uint32_t location_for(struct reading *reading, const struct sample_frame *frame)
{
    struct profile *profile = reading->work->profile;
    struct code_map *code = &profile->code;
    uint32_t module = module_for(reading, frame->module);
    uint32_t offset = index_map_intern(&reading->offsets, frame->offset, reading->offsets.count);
    uint32_t index =
        index_map_intern(&reading->locations, key_pair(module, offset), code->locations.count);
    if (index < code->locations.count)
        return index;
    const char *name = module == NO_INDEX ? special_name(frame->offset) : NULL;
    vector_push(&code->locations,
                {module, frame->offset, code->frames.count, name != NULL, NO_INDEX, 0, 0});
    if (name)
        vector_push(&code->frames, {profile_add_string(profile, name), NO_INDEX, 0, 0});
    return index;
}

/* The stacks of all sources, and of nodes that became one, are merged. */
static uint32_t sample_for(struct reading *reading, uint32_t thread_number,
                           const struct sample_frame *frame)
{
    struct profile *profile = reading->work->profile;
    struct thread *thread = &profile->threads.items[thread_number];
    struct node_place place = node_place_of(reading->work, frame->node);
    struct sample sample = {
        .caller = index_map_find(&reading->frames, key_pair(thread_number, frame->caller)),
        .node = place.thread == thread_number ? place.node : 0,
        .location = location_for(reading, frame)};
    struct thread_reading *known = &reading->threads[thread_number];
    bool outermost = sample.caller == NO_INDEX;
    if (!outermost)
        sample.node = thread->samples.items[sample.caller].node;
    uint32_t index = index_map_intern(
        outermost ? &known->outermost : &known->callees,
        key_pair(outermost ? sample.node : sample.caller, sample.location), thread->samples.count);
    if (index < thread->samples.count)
        return index;
    vector_push(&thread->samples, sample);
    for (size_t i = 0; metric_count(profile) > 1 && i < metric_count(profile); i++)
        vector_push(&thread->sample_events, 0);
    return index;
}

static void add_frame(struct reading *reading, uint32_t thread_number,
                      const struct sample_frame *frame)
{
    struct profile *profile = reading->work->profile;
    struct thread *thread = &profile->threads.items[thread_number];
    uint32_t index = sample_for(reading, thread_number, frame);
    if (frame->number)
        index_map_intern(&reading->frames, key_pair(thread_number, frame->number), index);
    if (!frame->count || !isfinite(frame->weight) || frame->weight < 0)
        return;
    if (frame->source == 0) {
        thread->samples.items[index].count += frame->count;
        thread->samples.items[index].value += frame->weight;
    }
    uint32_t metric = frame->source ? frame->source : reading->source_metric;
    if (metric && metric < metric_count(profile))
        thread->sample_events.items[index * metric_count(profile) + metric] += frame->weight;
}

static void read_frames(struct finalization *work, const char *source)
{
    size_t thread_count = work->profile->threads.count;
    const char *metric = starts_with(source, SOURCE_CPU_TIME) ? "CPU_TIME" : source;
    struct reading reading = {work,
                              string_table_find(&work->profile->metrics, metric, strlen(metric)),
                              .threads = allocate(thread_count, sizeof *reading.threads)};
    record_each(struct samples_block, block, work->record, BLOCK_SAMPLES)
    {
        uint32_t thread = index_map_find(&work->thread_indices, block->thread);
        size_t room = (block->block.size - sizeof *block) / sizeof *block->frames;
        for (size_t i = 0; thread != NO_INDEX && i < block->count && i < room; i++)
            add_frame(&reading, thread, &block->frames[i]);
    }
    code_name_locations(work, reading.module_ids.items);
    for (size_t i = 0; i < thread_count; i++) {
        index_map_free(&reading.threads[i].outermost);
        index_map_free(&reading.threads[i].callees);
    }
    free(reading.threads);
    index_map_free(&reading.modules);
    vector_free(&reading.module_ids);
    index_map_free(&reading.offsets);
    index_map_free(&reading.locations);
    index_map_free(&reading.frames);
}

/* An event that was sampled only part of the time gives true shares, but too small a total. */
static void scale_to_counts(const struct profile *profile, struct thread *thread)
{
    size_t metrics = metric_count(profile);
    for (size_t metric = 1; metric < metrics; metric++) {
        double counted = 0;
        double sampled = 0;
        for (size_t node = 0; node < thread->nodes.count; node++)
            counted += node_measure(profile, thread, node)[metric].exclusive;
        for (size_t i = metric; i < thread->sample_events.count; i += metrics)
            sampled += thread->sample_events.items[i];
        for (size_t i = metric; sampled > 0 && i < thread->sample_events.count; i += metrics)
            thread->sample_events.items[i] *= counted / sampled;
    }
}

static void explain_missing_names(struct finalization *work)
{
    const struct profile *profile = work->profile;
    const struct code_map *code = &profile->code;
    AUTO_FREE double *lacking = allocate(code->modules.count, sizeof *lacking);
    double total = 0;
    vector_each (thread, &profile->threads) {
        vector_each (sample, &thread->samples) {
            const struct code_location *location = &code->locations.items[sample->location];
            total += sample->value;
            if (location->module != NO_INDEX &&
                (!location->frame_count ||
                 code->frames.items[location->first_frame].file == NO_INDEX))
                lacking[location->module] += sample->value;
        }
    }
    for (size_t i = 0; i < code->modules.count; i++)
        if (code->modules.items[i].problem != NO_INDEX && lacking[i] > NOTICEABLE_SHARE * total)
            finalize_notice(work, "%s", profile_string(profile, code->modules.items[i].problem));
}

static void add_samples(struct finalization *work)
{
    struct profile *profile = work->profile;
    size_t cursor = 0;
    const struct sampling_block *sampling =
        record_next(work->record, BLOCK_SAMPLING, sizeof *sampling + 1, &cursor);
    if (!sampling || !memchr(sampling->source, '\0', sampling->block.size - sizeof *sampling))
        return;
    AUTO_FREE char *period = string_format("%" PRIu64, sampling->period);
    metadata_set(profile, &profile->metadata, META_SAMPLE_SOURCE, sampling->source);
    metadata_set(profile, &profile->metadata, META_SAMPLE_PERIOD, period);
    read_frames(work, sampling->source);
    if (*run_metadata(work, META_MULTIPLEXED))
        vector_each (thread, &profile->threads)
            scale_to_counts(profile, thread);
    explain_missing_names(work);
}

const struct finalize_part samples_part = {.fill = add_samples};
