#include "runtime/adapters/mpi/arguments.h"

#include "runtime/core/lookup.h"

_Static_assert(__builtin_types_compatible_p(MPI_Fint, int),
               "Fortran's default integer must be C's int");

static MPI_Fint fortran_handle(const struct call *call, int position, int index)
{
    return ((const MPI_Fint *)call->arguments[position])[index];
}

MPI_Comm communicator_argument(const struct call *call, int position)
{
    return call->binding->fortran ? PMPI_Comm_f2c(fortran_handle(call, position, 0))
                                  : *(const MPI_Comm *)call->arguments[position];
}

uint64_t request_argument(const struct call *call, int index)
{
    int position = call->binding->request;
    return (uintptr_t)(call->binding->fortran
                           ? PMPI_Request_f2c(fortran_handle(call, position, index))
                           : ((const MPI_Request *)call->arguments[position])[index]);
}

/* Sizes of predefined types, whose handles are never reused. An entry is one word, for threads to
 * share: the handle, then the size or VARIES. */
enum { SIZE_BITS = 16, VARIES = (1 << SIZE_BITS) - 1, TYPES_KEPT_BITS = 8 };
static uint64_t type_sizes[1 << TYPES_KEPT_BITS];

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

static __attribute__((noinline)) uint64_t ask_size(MPI_Datatype type, uint64_t *entry)
{
    MPI_Count size = 0;
    if (type == MPI_DATATYPE_NULL)
        return size;
    PMPI_Type_size_x(type, &size);
    if (entry)
        __atomic_store_n(entry,
                         (uint64_t)(uintptr_t)type << SIZE_BITS |
                             (size < VARIES && is_predefined(type) ? size : VARIES),
                         __ATOMIC_RELAXED);
    return size;
}

static inline uint64_t size_of(MPI_Datatype type)
{
    uint64_t handle = (uintptr_t)type;
    uint64_t *entry = &type_sizes[handle * HASH_FACTOR >> (64 - TYPES_KEPT_BITS)];
    uint64_t known = __atomic_load_n(entry, __ATOMIC_RELAXED);
    if (known >> SIZE_BITS != handle)
        return ask_size(type, entry);
    return (known & VARIES) == VARIES ? ask_size(type, NULL) : known & VARIES;
}

uint64_t type_size_argument(const struct call *call, int position, int index)
{
    MPI_Datatype type = call->binding->fortran
                            ? PMPI_Type_f2c(fortran_handle(call, position, index))
                            : ((const MPI_Datatype *)call->arguments[position])[index];
    return size_of(type);
}

__attribute__((flatten)) uint64_t bytes_argument(const struct call *call, int count_position)
{
    MPI_Count count = count_argument(call, count_position, 0);
    return count > 0 ? count * type_size_argument(call, count_position + 1, 0) : 0;
}

/* The standard gives C no way to know Fortran's MPI_IN_PLACE; these are Open MPI's and MPICH's. */
#define IF_DEFINED extern __attribute__((weak, visibility("default")))
IF_DEFINED int mpi_fortran_in_place_, MPIR_F08_MPI_IN_PLACE;
IF_DEFINED void *MPIR_F_MPI_IN_PLACE;

bool is_fortran_in_place(const struct call *call, const void *buffer)
{
    if (call->binding->descriptors)
        buffer = *(void *const *)buffer;
    return buffer && (buffer == &mpi_fortran_in_place_ || buffer == &MPIR_F08_MPI_IN_PLACE ||
                      (&MPIR_F_MPI_IN_PLACE && buffer == MPIR_F_MPI_IN_PLACE));
}

bool status_is_ignored(const struct call *call)
{
    const void *status = call->arguments[call->binding->status];
    if (!call->binding->fortran) // NOLINTNEXTLINE(misc-redundant-expression): in Open MPI only
        return status == MPI_STATUS_IGNORE || status == MPI_STATUSES_IGNORE;
#ifdef MPI_F_STATUS_SIZE
    if (status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE)
        return true;
#endif
    return status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE;
}

void insist_on_status(struct call *call)
{
    if (call->binding->status >= 0 && status_is_ignored(call)) {
        call->own_status = (MPI_Status){0};
        call->arguments[call->binding->status] = &call->own_status;
    }
}

bool receipt_argument(const struct call *call, int index, struct receipt *receipt)
{
    if (call->binding->status < 0 || status_is_ignored(call))
        return false;
    /* In both libraries a Fortran status is as large as C's. */
    MPI_Status converted, *status = (MPI_Status *)call->arguments[call->binding->status] + index;
    if (call->binding->fortran) {
        PMPI_Status_f2c((MPI_Fint *)status, &converted);
        status = &converted;
    }
    int cancelled = false;
    MPI_Count bytes = 0;
    PMPI_Test_cancelled(status, &cancelled);
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    *receipt = (struct receipt){status->MPI_SOURCE, status->MPI_TAG, bytes, cancelled};
    return true;
}
