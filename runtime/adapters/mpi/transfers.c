/* The sizes of one-sided and MPI-IO calls, whose first datatype follows its count. */
#include "runtime/adapters/mpi/arguments.h"
#include "runtime/adapters/named_event.h"

static struct named_event put = {.name = "Message size for put"};
static struct named_event get = {.name = "Message size for get"};
static struct named_event accumulate = {.name = "Message size for accumulate"};
static struct named_event file_read = {.name = "MPI-IO Bytes Read"};
static struct named_event file_written = {.name = "MPI-IO Bytes Written"};

static void transferred(struct call *call)
{
    if (call->binding->datatype < 0)
        return; /* the end of a split collective, which counted at its beginning */
    struct receipt receipt;
    taut_event_add(event_id((struct named_event *)call->binding->meaning->detail),
                   receipt_argument(call, 0, &receipt)
                       ? receipt.bytes
                       : bytes_argument(call, call->binding->datatype - 1));
}

#define TRANSFER(name, event)                                         \
    {                                                                 \
        name, insist_on_status, transferred, &(event), .always = true \
    }

const struct meaning transfer_meanings[] = {
    TRANSFER("Put", put),
    TRANSFER("Rput", put),
    TRANSFER("Get", get),
    TRANSFER("Rget", get),
    TRANSFER("Accumulate", accumulate),
    TRANSFER("Raccumulate", accumulate),
    TRANSFER("Get_accumulate", accumulate),
    TRANSFER("Rget_accumulate", accumulate),
    TRANSFER("File_read*", file_read),
    TRANSFER("File_iread*", file_read),
    TRANSFER("File_write*", file_written),
    TRANSFER("File_iwrite*", file_written),
    {0},
};
