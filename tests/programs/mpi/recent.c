/* On 2 ranks, what MPI 4 added: persistent collectives, large counts and partitioned messages. With
 * an argument it has only a session, and never calls MPI_Init. */
#include <mpi.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
#if MPI_VERSION >= 4
static int data[64];

static int in_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Bcast(data, 3, MPI_INT, 0, all);
    MPI_Group_free(&group);
    MPI_Comm_free(&all);
    return MPI_Session_finalize(&session);
}

static void repeat(MPI_Request request, int partitions)
{
    for (int round = 0; round < 3; round++) {
        MPI_Start(&request);
        for (int partition = 0; partition < partitions; partition++)
            MPI_Pready(partition, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Request request;
    MPI_Datatype five;
    if (argc > 1)
        return in_session();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce_init(MPI_IN_PLACE, data, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &request);
    repeat(request, 0);
    MPI_Type_contiguous_c(5, MPI_INT, &five);
    MPI_Type_commit(&five);
    MPI_Bcast_c(data, 2, five, 0, MPI_COMM_WORLD);
    MPI_Type_free(&five);
    if (rank == 0)
        MPI_Psend_init(data, 4, 8, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(data, 4, 8, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    repeat(request, rank == 0 ? 4 : 0);
    return MPI_Finalize();
}
#endif
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
