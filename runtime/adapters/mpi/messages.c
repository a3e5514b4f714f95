/* Point-to-point calls. Every send has (buffer, count, datatype, destination, tag) first, and every
 * receive the same with a source. */
#include "runtime/adapters/mpi/arguments.h"
#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/events.h"

enum { COUNT = 1, PEER = 3, TAG = 4, SECOND_COUNT = 6 };

static MPI_Comm communicator_of(const struct call *call)
{
    return communicator_argument(call, call->binding->communicator);
}

static void sent(struct call *call)
{
    int peer = int_argument(call, PEER);
    if (peer == MPI_PROC_NULL)
        return;
    MPI_Comm communicator = communicator_of(call);
    struct request request = {
        .kind = REQUEST_SEND,
        .event = communicator_peer_event(communicator, peer),
        .message = {communicator_number(communicator), peer, int_argument(call, TAG),
                    bytes_argument(call, COUNT)},
    };
    request_submit(call, &request);
}

/* What the status says has come, if anything has. */
static bool arrival(const struct call *call, struct trace_message *message)
{
    struct receipt receipt;
    if (!receipt_argument(call, 0, &receipt) || receipt.source == MPI_PROC_NULL)
        return false;
    *message = (struct trace_message){communicator_number(communicator_of(call)), receipt.source,
                                      receipt.tag, receipt.bytes};
    return true;
}

static void received(struct call *call)
{
    struct trace_message message;
    if (arrival(call, &message)) {
        count_received(message.bytes, false);
        taut_trace_receive(&message);
    }
}

/* The source and the tag come last before the communicator. */
static void take(struct call *call, enum request_kind kind, int count_position)
{
    int peer = int_argument(call, call->binding->communicator - 2);
    int tag = int_argument(call, call->binding->communicator - 1);
    if (peer == MPI_PROC_NULL)
        return;
    if (call->binding->mode == MODE_BLOCKING) {
        received(call);
        return;
    }
    struct request request = {
        .kind = kind,
        .message = {communicator_number(communicator_of(call)),
                    peer == MPI_ANY_SOURCE ? TRACE_ANY : peer, tag == MPI_ANY_TAG ? TRACE_ANY : tag,
                    bytes_argument(call, count_position)},
    };
    request_submit(call, &request);
}

static void receive(struct call *call)
{
    take(call, REQUEST_RECEIVE, COUNT);
}

static void exchange(struct call *call)
{
    sent(call);
    take(call, REQUEST_EXCHANGE, SECOND_COUNT);
}

static void exchange_in_place(struct call *call)
{
    sent(call);
    take(call, REQUEST_EXCHANGE, COUNT);
}

/* (buffer, partitions, count, datatype, peer, tag), where the count is always an MPI_Count. */
static void partitioned(struct call *call, enum request_kind kind)
{
    int peer = int_argument(call, PEER + 1);
    if (peer == MPI_PROC_NULL)
        return;
    MPI_Comm communicator = communicator_of(call);
    uint64_t count = int_argument(call, 1) * *(const MPI_Count *)call->arguments[2];
    struct request request = {
        .kind = kind,
        .event = kind == REQUEST_SEND ? communicator_peer_event(communicator, peer) : 0,
        .message = {communicator_number(communicator), peer, int_argument(call, TAG + 1),
                    count * type_size_argument(call, call->binding->datatype, 0)},
    };
    request_submit(call, &request);
}

static void send_partitions(struct call *call)
{
    partitioned(call, REQUEST_SEND);
}

static void receive_partitions(struct call *call)
{
    partitioned(call, REQUEST_RECEIVE);
}

static void probed(struct call *call)
{
    struct trace_message message;
    if (arrival(call, &message))
        taut_trace_probe(&message);
}

static void received_if_found(struct call *call)
{
    if (int_argument(call, call->binding->communicator + 1))
        received(call);
}

const struct meaning message_meanings[] = {
    {"Send", .after = sent},
    {"Bsend", .after = sent},
    {"Rsend", .after = sent},
    {"Ssend", .after = sent},
    {"Recv", .before = insist_on_status, .after = receive},
    {"Psend", .after = send_partitions},
    {"Precv", .after = receive_partitions},
    {"Sendrecv", .before = insist_on_status, .after = exchange},
    {"Sendrecv_replace", .before = insist_on_status, .after = exchange_in_place},
    {"Probe", .before = insist_on_status, .after = probed},
    /* A matched probe takes the message out of the queue, so that is where it counts. */
    {"Mprobe", .before = insist_on_status, .after = received},
    {"Improbe", .before = insist_on_status, .after = received_if_found},
    {0},
};
