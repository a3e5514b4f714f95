/* This rank's part in a collective, which is its size event. Unless a call is traced or persistent
 * that is all there is to find, so collectives have a second, brief wrapper. It has this code
 * inline with everything but the arguments constant, and the compiler does away with `struct call`.
 */
#pragma once

#include "runtime/adapters/mpi/arguments.h"
#include "runtime/adapters/named_event.h"

/* The last two are among all, with a count, or a count and a datatype, for each peer. */
enum shape { AMONG_ALL, ROOTED, AMONG_NEIGHBOURS, EACH_COUNT, EACH_TYPE };

/* In place of a position: it takes the rank or the neighbours, and so the full wrapper. */
enum { BY_RANK = -1 };

struct part {
    struct named_event *event;
    enum shape shape;
    /* The position of the count, and of the one that holds instead if the buffer before it is
     * MPI_IN_PLACE or the root is MPI_ROOT. */
    int count, other_count;
};

#define COLLECTIVE(name, traced_as, measure, what, ...)                                            \
    static const struct part part_in_##name = {&(struct named_event){"Message size for " what, 0}, \
                                               __VA_ARGS__};
#include "runtime/adapters/mpi/collectives.def"

static inline int root_of(const struct call *call, const struct part *part)
{
    return part->shape == ROOTED ? int_argument(call, call->binding->communicator - 1) : 0;
}

static inline bool other_count_holds(const struct call *call, const struct part *part)
{
    return part->other_count != part->count &&
           (root_of(call, part) == MPI_ROOT || is_in_place(call, part->count - 1));
}

static inline bool brief_will_do(const struct call *call, const struct part *part)
{
    return likely(!(taut_muted & MUTE_MPI)) &&
           (other_count_holds(call, part) ? part->other_count : part->count) != BY_RANK;
}

static inline int64_t bytes_at(const struct call *call, const struct part *part, int count)
{
    if (part->shape == EACH_COUNT)
        return total(call, count, count + 2, peer_count_argument(call));
    if (part->shape == EACH_TYPE)
        return total_of_types(call, count, count + 2, peer_count_argument(call));
    return count == BY_RANK ? 0 : bytes_argument(call, count);
}

static inline int64_t part_bytes(const struct call *call, const struct part *part)
{
    return unlikely(other_count_holds(call, part)) ? bytes_at(call, part, part->other_count)
                                                   : bytes_at(call, part, part->count);
}

static inline void count_part(const struct call *call, const struct part *part)
{
    if (unlikely(root_of(call, part) == MPI_PROC_NULL))
        return;
    int64_t bytes = part_bytes(call, part);
    taut_event_add(event_id(part->event), bytes);
}

struct brief {
    taut_guard guard;
    unsigned outer_mutes;
};

static inline struct brief brief_begin(struct binding *binding)
{
    unsigned outer_mutes = taut_muted;
    taut_muted = outer_mutes | binding->mutes;
    return (struct brief){taut_timer_enter(&binding->timer), outer_mutes};
}

static inline void brief_end(const struct brief *brief)
{
    taut_muted = brief->outer_mutes;
    taut_guard_leave(brief->guard);
}

/* The body of a brief wrapper, whose `form` is a constant copy of its binding. */
#define BRIEF_CALL(index, name, wrapper, passed, ...)                                     \
    void *arguments[] = {__VA_ARGS__};                                                    \
    const struct call call = {.binding = &form, .arguments = arguments};                  \
    if (unlikely(!brief_will_do(&call, &part_in_##name)))                                 \
        return wrapper passed;                                                            \
    MPI_Fint own_error = MPI_ERR_UNKNOWN;                                                 \
    if (form.fortran && !arguments[form.error])                                           \
        arguments[form.error] = &own_error;                                               \
    __attribute__((cleanup(brief_end), unused)) const struct brief brief =                \
        brief_begin(&bindings[index]);                                                    \
    int result = REAL(wrapper, index) passed;                                             \
    if (likely((form.fortran ? int_argument(&call, form.error) : result) == MPI_SUCCESS)) \
        count_part(&call, &part_in_##name);                                               \
    return result
