/* On 2 ranks: collectives with arguments that may be ignored, neighbourhoods, one-sided calls,
 * MPI-IO, a callback that calls MPI, and threads. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
enum { THREADS = 3, EXCHANGES = 200 };
static int rank, data[64], more[64];

static void collectives(void)
{
    const int counts[] = {3, 5}, places[] = {0, 8}, same[] = {6, 6};
    MPI_Request request;
    if (rank == 0)
        MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, data, 2, MPI_INT, 0, MPI_COMM_WORLD);
    else
        MPI_Gather(data, 2, MPI_INT, NULL, -1, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
    MPI_Scatterv(data, rank ? NULL : counts, places, MPI_INT, more, counts[rank], MPI_INT, 0,
                 MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, counts, places, MPI_INT,
                   MPI_COMM_WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, data, same, places, MPI_INT,
                  MPI_COMM_WORLD);
    MPI_Iallreduce(MPI_IN_PLACE, data, 7, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The second type is likely to get the first one's handle. */
static void derived_types(void)
{
    for (int length = 1; length <= 2; length++) {
        MPI_Datatype type;
        MPI_Type_contiguous(length, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(data, 1, type, 0, MPI_COMM_WORLD);
        MPI_Type_free(&type);
    }
}

/* Each communicator is likely to get the handle of the one before, whose end no wrapper sees. */
static void reused_communicators(void)
{
    const int counts[] = {1, 1}, places[] = {0, 4};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT};
    MPI_Comm group;
    for (int round = 0; round < 4; round++) {
        MPI_Comm_split(MPI_COMM_WORLD, round % 2 ? rank : 0, 0, &group);
        MPI_Alltoallv(data, counts, places, MPI_INT, more, counts, places, MPI_INT, group);
        MPI_Alltoallw(data, counts, places, types, more, counts, places, types, group);
        PMPI_Comm_free(&group);
    }
}

static void failed_call(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    assert(MPI_Bcast(data, 50, MPI_INT, 99, MPI_COMM_WORLD) != MPI_SUCCESS);
}

static void neighbours(void)
{
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(data, 9, MPI_INT, more, 9, MPI_INT, line);
    MPI_Comm_free(&line);
}

static void one_sided(void)
{
    MPI_Win window;
    int *exposed, value = 40 + rank;
    /* MPICH 4.0 misplaces a window whose size is not a multiple of 16. */
    MPI_Win_allocate(16, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&value, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    assert(*exposed == 41 - rank);
    MPI_Win_free(&window);
}

static void files(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, rank * 40, data, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_read_at(file, 0, more, 5, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static int on_delete(MPI_Comm communicator, int key, void *value, void *state)
{
    (void)communicator, (void)key, (void)value, (void)state;
    int version, subversion;
    MPI_Get_version(&version, &subversion);
    return version < 3;
}

static void callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
}

static void *converse(void *tag)
{
    char out[3] = "ab", in[EXCHANGES][8];
    MPI_Request requests[EXCHANGES];
    for (int i = 0; i < EXCHANGES; i++)
        MPI_Irecv(in[i], sizeof *in, MPI_CHAR, rank, *(int *)tag, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Send(out, sizeof out, MPI_CHAR, rank, *(int *)tag, MPI_COMM_WORLD);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t team[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&team[i], NULL, converse, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(team[i], NULL);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    assert(provided == MPI_THREAD_MULTIPLE && MPI_Wtick() > 0 && MPI_Wtick() < 1);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    collectives();
    derived_types();
    reused_communicators();
    failed_call();
    neighbours();
    one_sided();
    files();
    callback();
    threads();
    return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
