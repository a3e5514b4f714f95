/* On 3 ranks, one message of a size of its own through each way to send and receive. Rank 0 sends;
 * the sizes are powers of two, so that a sum tells which were counted. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall
enum { ROOM = 1 << 16 };
static char out[ROOM], in[4][ROOM];
static int rank;

static void post(MPI_Request *requests, int count)
{
    for (int i = 0; i < count; i++)
        MPI_Irecv(in[i], ROOM, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[i]);
}

static void receive_every_way(void)
{
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[3];
    MPI_Message message;
    int flag = 0, index, done = 0, indices[3];
    MPI_Recv(in, ROOM, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    post(requests, 1);
    MPI_Wait(requests, statuses);
    assert(statuses[0].MPI_SOURCE == 0 && statuses[0].MPI_TAG == 1);
    for (post(requests, 1); !flag;)
        MPI_Test(requests, &flag, MPI_STATUS_IGNORE);
    post(requests, 2);
    MPI_Waitall(3, requests, (void *volatile){MPI_STATUSES_IGNORE});
    post(requests + 1, 1);
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    for (flag = 0, post(requests + 2, 1); !flag;)
        MPI_Testany(3, requests, &index, &flag, statuses);
    post(requests + 1, 1);
    MPI_Waitsome(3, requests, &done, indices, statuses);
    for (done = 0, post(requests + 2, 1); !done;)
        MPI_Testsome(3, requests, &done, indices, (void *volatile){MPI_STATUSES_IGNORE});
    for (flag = 0, post(requests, 1); !flag;)
        MPI_Testall(3, requests, &flag, statuses);
    MPI_Mprobe(0, MPI_ANY_TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, ROOM, MPI_CHAR, &message, MPI_STATUS_IGNORE);
}

static void plain_messages(void)
{
    MPI_Request request;
    for (int tag = 0; rank == 0 && tag <= 10; tag++) {
        MPI_Isend(out, 1 << tag, MPI_CHAR, 1, tag, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (rank == 1)
        receive_every_way();
}

static void persistent_messages(void)
{
    MPI_Request request;
    if (rank == 2)
        return;
    if (rank == 0)
        MPI_Send_init(out, 2048 / sizeof(int), MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Recv_init(in, ROOM, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(1, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* inactive */
    MPI_Request_free(&request);
}

static void no_messages(void)
{
    MPI_Request request;
    MPI_Send(out, 5, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(in, 5, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 5, MPI_CHAR, MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Each goes to world rank 2, under another number. A freed handle is likely to be reused. */
static void other_communicators(void)
{
    MPI_Comm reversed, half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    if (rank == 0)
        MPI_Ssend(out, 8192, MPI_CHAR, 0, 0, reversed);
    if (rank == 2)
        MPI_Recv(in, ROOM, MPI_CHAR, 2, 0, reversed, MPI_STATUS_IGNORE);
    MPI_Comm_free(&reversed);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 7, &inter);
    if (rank != 1)
        MPI_Sendrecv(out, rank ? 0 : 16384, MPI_CHAR, rank ? MPI_PROC_NULL : 1, 0, in, ROOM,
                     MPI_CHAR, rank ? 0 : MPI_PROC_NULL, 0, inter, MPI_STATUS_IGNORE);
    MPI_Bcast(in, 24, MPI_CHAR, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    plain_messages();
    persistent_messages();
    no_messages();
    other_communicators();
    return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
