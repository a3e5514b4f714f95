/* The sizes of collectives. Each function reads only the arguments that the standard makes
 * significant on this rank: the others may be anything. */
#include "runtime/adapters/mpi/arguments.h"
#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/events.h"
#include "runtime/adapters/named_event.h"

/* This rank's place in one call. */
struct place {
    int rank, size;
    int targets, sources; /* the other group of an intercommunicator, or the neighbours */
    int root;             /* as the trace wants it */
    bool is_root, contributes;
};

struct volume {
    uint64_t part; /* for the event: this rank's own share, or the block for one peer */
    uint64_t sent, received;
};

enum shape { AMONG_ALL, ROOTED, AMONG_NEIGHBOURS };

enum { IN_ARRAY = -1 };

struct operation {
    enum collective traced_as; /* unless it is among neighbours */
    enum shape shape;
    struct volume (*measure)(const struct call *, const struct place *);
    struct named_event *event;
    /* The position of the count of this rank's part, and of the one that holds instead if the
     * buffer before it is MPI_IN_PLACE or the root is MPI_ROOT. Either may be IN_ARRAY. */
    int count, other_count;
};

static const struct operation *operation_of(const struct call *call)
{
    return call->binding->meaning->detail;
}

static int root_of(const struct call *call)
{
    return operation_of(call)->shape == ROOTED ? int_argument(call, call->binding->communicator - 1)
                                               : 0;
}

static inline int count_position(const struct call *call, const struct operation *operation,
                                 int root)
{
    bool other = operation->other_count != operation->count &&
                 (root == MPI_ROOT || is_in_place(call, operation->count - 1));
    return other ? operation->other_count : operation->count;
}

static uint64_t block_size(const struct call *call)
{
    return bytes_argument(call, count_position(call, operation_of(call), root_of(call)));
}

static uint64_t element(const struct call *call, int counts, int type, int index)
{
    return count_argument(call, counts, index) * type_size_argument(call, type, 0);
}

static uint64_t total(const struct call *call, int counts, int type, int peers)
{
    uint64_t count = 0;
    for (int i = 0; i < peers; i++)
        count += count_argument(call, counts, i);
    return count ? count * type_size_argument(call, type, 0) : 0;
}

static uint64_t total_of_types(const struct call *call, int counts, int types, int peers)
{
    uint64_t bytes = 0;
    for (int i = 0; i < peers; i++) {
        MPI_Count count = count_argument(call, counts, i);
        bytes += count ? count * type_size_argument(call, types, i) : 0;
    }
    return bytes;
}

static struct volume broadcast(const struct call *call, const struct place *place)
{
    uint64_t bytes = block_size(call);
    return (struct volume){bytes, place->is_root ? bytes : 0, place->is_root ? 0 : bytes};
}

static struct volume reduce(const struct call *call, const struct place *place)
{
    uint64_t bytes = block_size(call);
    return (struct volume){bytes, place->contributes ? bytes : 0, place->is_root ? bytes : 0};
}

static struct volume allreduce(const struct call *call, const struct place *place)
{
    (void)place;
    uint64_t bytes = block_size(call);
    return (struct volume){bytes, bytes, bytes};
}

static struct volume reduce_scatter(const struct call *call, const struct place *place)
{
    uint64_t own = element(call, 2, 3, place->rank);
    return (struct volume){own, total(call, 2, 3, place->size), own};
}

static struct volume reduce_scatter_block(const struct call *call, const struct place *place)
{
    uint64_t block = block_size(call);
    return (struct volume){block, block * place->size, block};
}

static struct volume gather(const struct call *call, const struct place *place)
{
    uint64_t block = block_size(call);
    return (struct volume){block, place->contributes ? block : 0,
                           place->is_root ? block * place->sources : 0};
}

static struct volume scatter(const struct call *call, const struct place *place)
{
    uint64_t block = block_size(call);
    return (struct volume){block, place->is_root ? block * place->targets : 0,
                           place->contributes ? block : 0};
}

static struct volume gatherv(const struct call *call, const struct place *place)
{
    uint64_t own = !place->is_root      ? bytes_argument(call, 1)
                   : place->contributes ? element(call, 4, 6, place->rank)
                                        : 0;
    return (struct volume){own, own, place->is_root ? total(call, 4, 6, place->sources) : 0};
}

static struct volume scatterv(const struct call *call, const struct place *place)
{
    uint64_t own = !place->is_root      ? bytes_argument(call, 5)
                   : place->contributes ? element(call, 1, 3, place->rank)
                                        : 0;
    return (struct volume){own, place->is_root ? total(call, 1, 3, place->targets) : 0, own};
}

static struct volume allgather(const struct call *call, const struct place *place)
{
    uint64_t block = block_size(call);
    return (struct volume){block, block, bytes_argument(call, 4) * place->sources};
}

static struct volume allgatherv(const struct call *call, const struct place *place)
{
    uint64_t own =
        is_in_place(call, 0) ? element(call, 4, 6, place->rank) : bytes_argument(call, 1);
    return (struct volume){own, own, total(call, 4, 6, place->sources)};
}

static struct volume alltoall(const struct call *call, const struct place *place)
{
    struct volume volume = allgather(call, place);
    volume.sent *= place->targets;
    return volume;
}

static struct volume alltoallv(const struct call *call, const struct place *place)
{
    uint64_t received = total(call, 5, 7, place->sources);
    uint64_t sent = is_in_place(call, 0) ? received : total(call, 1, 3, place->targets);
    return (struct volume){sent, sent, received};
}

static struct volume alltoallw(const struct call *call, const struct place *place)
{
    uint64_t received = total_of_types(call, 5, 7, place->sources);
    uint64_t sent = is_in_place(call, 0) ? received : total_of_types(call, 1, 3, place->targets);
    return (struct volume){sent, sent, received};
}

static void count_neighbours(MPI_Comm communicator, struct place *place)
{
    int topology, weighted;
    PMPI_Topo_test(communicator, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(communicator, &place->sources, &place->targets, &weighted);
        return;
    }
    if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(communicator, place->rank, &place->targets);
    } else {
        PMPI_Cartdim_get(communicator, &place->targets);
        place->targets *= 2;
    }
    place->sources = place->targets;
}

static struct place find_place(const struct call *call, MPI_Comm communicator)
{
    struct place place = {.root = TRACE_NO_ROOT, .contributes = true};
    int inter, root = root_of(call);
    PMPI_Comm_test_inter(communicator, &inter);
    PMPI_Comm_rank(communicator, &place.rank);
    PMPI_Comm_size(communicator, &place.size);
    place.targets = place.size;
    if (inter)
        PMPI_Comm_remote_size(communicator, &place.targets);
    place.sources = place.targets;
    if (operation_of(call)->shape == AMONG_NEIGHBOURS)
        count_neighbours(communicator, &place);
    if (operation_of(call)->shape == ROOTED) {
        place.is_root = inter ? root == MPI_ROOT : root == place.rank;
        place.contributes = root != MPI_ROOT && root != MPI_PROC_NULL;
        place.root = place.contributes ? root : TRACE_NO_ROOT;
    }
    return place;
}

static void collective(struct call *call)
{
    const struct operation *operation = operation_of(call);
    MPI_Comm communicator = communicator_argument(call, call->binding->communicator);
    struct place place = find_place(call, communicator);
    struct request request = {.kind = REQUEST_COLLECTIVE};
    struct volume volume = {0};
    if (operation->event && (place.is_root || place.contributes)) {
        volume = operation->measure(call, &place);
        request.event = event_id(operation->event);
        request.event_bytes = volume.part;
    }
    if (messages_are_traced && operation->shape != AMONG_NEIGHBOURS)
        request.collective =
            (struct trace_collective){operation->traced_as, communicator_number(communicator),
                                      place.root, volume.sent, volume.received};
    request_submit(call, &request);
}

/* What MPI_Alltoallv or MPI_Alltoallw sends, which takes neither the rank nor the other array. */
static uint64_t sent_to_all(const struct call *call, const struct operation *operation)
{
    MPI_Comm communicator = communicator_argument(call, call->binding->communicator);
    int inter, peers, counts = is_in_place(call, 0) ? 5 : 1;
    PMPI_Comm_test_inter(communicator, &inter);
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &peers);
    return operation->measure == alltoallv ? total(call, counts, counts + 2, peers)
                                           : total_of_types(call, counts, counts + 2, peers);
}

/* The event alone seldom needs a question to MPI. */
static void count_part(struct call *call)
{
    const struct operation *operation = operation_of(call);
    int root = root_of(call);
    if (!call_succeeded(call) || root == MPI_PROC_NULL)
        return;
    int position = count_position(call, operation, root);
    if (position != IN_ARRAY)
        taut_event_add(event_id(operation->event), (int64_t)bytes_argument(call, position));
    else if (operation->shape == AMONG_ALL &&
             (operation->measure == alltoallv || operation->measure == alltoallw))
        taut_event_add(event_id(operation->event), (int64_t)sent_to_all(call, operation));
    else
        collective(call);
}

// clang-format off
#define COLLECTIVE(title, number, shape, measure, what, count, other_count) \
    {title, .after = collective, .glance = count_part, .always = true, \
     .detail = &(const struct operation){COLLECTIVE_##number, shape, measure, \
                                         &(struct named_event){"Message size for " what, 0}, \
                                         count, other_count}}
// clang-format on

const struct meaning collective_meanings[] = {
    {"Barrier", .after = collective,
     .detail = &(const struct operation){.traced_as = COLLECTIVE_BARRIER}},
    COLLECTIVE("Bcast", BCAST, ROOTED, broadcast, "broadcast", 1, 1),
    COLLECTIVE("Reduce", REDUCE, ROOTED, reduce, "reduce", 2, 2),
    COLLECTIVE("Allreduce", ALLREDUCE, AMONG_ALL, allreduce, "all-reduce", 2, 2),
    COLLECTIVE("Scan", SCAN, AMONG_ALL, allreduce, "scan", 2, 2),
    COLLECTIVE("Exscan", EXSCAN, AMONG_ALL, allreduce, "scan", 2, 2),
    COLLECTIVE("Reduce_scatter_block", REDUCE_SCATTER_BLOCK, AMONG_ALL, reduce_scatter_block,
               "reduce-scatter", 2, 2),
    COLLECTIVE("Gather", GATHER, ROOTED, gather, "gather", 1, 4),
    COLLECTIVE("Scatter", SCATTER, ROOTED, scatter, "scatter", 4, 1),
    COLLECTIVE("Allgather", ALLGATHER, AMONG_ALL, allgather, "all-gather", 1, 4),
    COLLECTIVE("Alltoall", ALLTOALL, AMONG_ALL, alltoall, "all-to-all", 1, 4),
    COLLECTIVE("Neighbor_allgather", ALLGATHER, AMONG_NEIGHBOURS, allgather, "neighbor all-gather",
               1, 1),
    COLLECTIVE("Neighbor_alltoall", ALLTOALL, AMONG_NEIGHBOURS, alltoall, "neighbor all-to-all", 1,
               1),
    COLLECTIVE("Reduce_scatter", REDUCE_SCATTER, AMONG_ALL, reduce_scatter, "reduce-scatter",
               IN_ARRAY, IN_ARRAY),
    COLLECTIVE("Gatherv", GATHERV, ROOTED, gatherv, "gather", 1, IN_ARRAY),
    COLLECTIVE("Scatterv", SCATTERV, ROOTED, scatterv, "scatter", 5, IN_ARRAY),
    COLLECTIVE("Allgatherv", ALLGATHERV, AMONG_ALL, allgatherv, "all-gather", 1, IN_ARRAY),
    COLLECTIVE("Alltoallv", ALLTOALLV, AMONG_ALL, alltoallv, "all-to-all", IN_ARRAY, IN_ARRAY),
    COLLECTIVE("Alltoallw", ALLTOALLW, AMONG_ALL, alltoallw, "all-to-all", IN_ARRAY, IN_ARRAY),
    COLLECTIVE("Neighbor_allgatherv", ALLGATHERV, AMONG_NEIGHBOURS, allgatherv,
               "neighbor all-gather", 1, 1),
    COLLECTIVE("Neighbor_alltoallv", ALLTOALLV, AMONG_NEIGHBOURS, alltoallv, "neighbor all-to-all",
               IN_ARRAY, IN_ARRAY),
    COLLECTIVE("Neighbor_alltoallw", ALLTOALLW, AMONG_NEIGHBOURS, alltoallw, "neighbor all-to-all",
               IN_ARRAY, IN_ARRAY),
    {0},
};
