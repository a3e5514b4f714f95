#include "runtime/adapters/mpi/facts.h"

#include "runtime/core/mute.h"

#include <errno.h>
#include <mpi.h>

uint64_t type_sizes[1 << FACTS_KEPT_BITS], peer_counts[1 << FACTS_KEPT_BITS];

static void keep(uint64_t *facts, uint64_t handle, uint64_t fact)
{
    __atomic_store_n(fact_entry(facts, handle), handle << FACT_BITS | fact, __ATOMIC_RELAXED);
}

static bool is_predefined(MPI_Datatype type)
{
    int combiner = MPI_UNDEFINED;
#if MPI_VERSION >= 4 /* the other form refuses types that were made with large counts */
    MPI_Count count;
    PMPI_Type_get_envelope_c(type, &count, &count, &count, &count, &combiner);
#else
    int count;
    PMPI_Type_get_envelope(type, &count, &count, &count, &combiner);
#endif
    return combiner == MPI_COMBINER_NAMED;
}

/* Only predefined types are kept, since their handles are never reused. */
uint64_t ask_type_size(uint64_t handle, bool fortran)
{
    MPI_Datatype type = fortran ? PMPI_Type_f2c((MPI_Fint)handle) : (MPI_Datatype)handle;
    MPI_Count size = 0;
    if (type == MPI_DATATYPE_NULL)
        return size;
    PMPI_Type_size_x(type, &size);
    if (__atomic_load_n(fact_entry(type_sizes, handle), __ATOMIC_RELAXED) != handle << FACT_BITS)
        keep(type_sizes, handle, size <= LARGEST_FACT && is_predefined(type) ? size : 0);
    return size;
}

static int clear_entry(MPI_Comm communicator, int key, void *entry, void *unused)
{
    (void)communicator, (void)key, (void)unused;
    __atomic_store_n((uint64_t *)entry, 0, __ATOMIC_RELAXED);
    return MPI_SUCCESS;
}

/* An attribute hears of it even when no wrapper does, as after PMPI_Comm_free. */
static bool clear_when_freed(MPI_Comm communicator, uint64_t *entry)
{
    int key, saved_errno = errno;
    unsigned mutes = taut_muted;
    taut_muted = MUTE_ALL;
    bool attached = false;
    if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clear_entry, &key, NULL) == MPI_SUCCESS) {
        attached = PMPI_Comm_set_attr(communicator, key, entry) == MPI_SUCCESS;
        PMPI_Comm_free_keyval(&key); /* it lasts as long as the attribute */
    }
    taut_muted = mutes;
    errno = saved_errno;
    return attached;
}

/* No communicator displaces another, or two of them could gain an attribute with each call. */
uint64_t ask_peer_count(uint64_t handle, bool fortran)
{
    MPI_Comm communicator = fortran ? PMPI_Comm_f2c((MPI_Fint)handle) : (MPI_Comm)handle;
    uint64_t *entry = fact_entry(peer_counts, handle);
    int inter, peers;
    PMPI_Comm_test_inter(communicator, &inter);
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &peers);
    if (peers <= LARGEST_FACT && !__atomic_load_n(entry, __ATOMIC_RELAXED) &&
        clear_when_freed(communicator, entry))
        keep(peer_counts, handle, peers);
    return peers;
}
