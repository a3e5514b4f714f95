/* A call's arguments as C has them, whatever the caller's language. */
#pragma once

#include "runtime/adapters/mpi/call.h"

static inline int int_argument(const struct call *call, int position)
{
    return *(const int *)call->arguments[position];
}

MPI_Comm communicator_argument(const struct call *call, int position);
/* The value of the handle that is `index`-th in the call's request parameter. */
uint64_t request_argument(const struct call *call, int index);

/* An `index` picks from an array, and is 0 for a single value. */
static inline MPI_Count count_argument(const struct call *call, int position, int index)
{
    const void *counts = call->arguments[position];
    return call->binding->large ? ((const MPI_Count *)counts)[index] : ((const int *)counts)[index];
}
uint64_t type_size_argument(const struct call *call, int position, int index);
/* The size of the data that a count and the datatype after it describe. */
uint64_t bytes_argument(const struct call *call, int count_position);

bool is_fortran_in_place(const struct call *call, const void *buffer);
static inline bool is_in_place(const struct call *call, int position)
{
    const void *buffer = call->arguments[position];
    return call->binding->fortran ? is_fortran_in_place(call, buffer) : buffer == MPI_IN_PLACE;
}

bool status_is_ignored(const struct call *call);
/* A `before` hook: has the library fill in a status even if the program does not want it. */
void insist_on_status(struct call *call);

struct receipt {
    int source, tag;
    uint64_t bytes;
    bool cancelled;
};
/* What the `index`-th status says; false if the call has none. */
bool receipt_argument(const struct call *call, int index, struct receipt *receipt);
