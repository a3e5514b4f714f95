! On 2 ranks, the same kinds of call through mpif.h, `use mpi` and `use mpi_f08`. Each rank
! receives 1, 2, 4, ... 32 integers, into room for more.
subroutine through_header(peer, total)
  implicit none
  include 'mpif.h'
  integer :: peer, total, error, request, outgoing(64), incoming(64)
  outgoing = 1
  call MPI_Irecv(incoming, 64, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, request, error)
  call MPI_Send(outgoing, 1, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Sendrecv(outgoing, 2, MPI_INTEGER, peer, 0, incoming, 64, MPI_INTEGER, peer, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

subroutine through_module(peer, total)
  use mpi
  implicit none
  integer :: peer, total, error, requests(2), outgoing(64), incoming(64), which, length
  integer :: status(MPI_STATUS_SIZE)
  character(len=MPI_MAX_OBJECT_NAME) :: label
  outgoing = 1
  requests = MPI_REQUEST_NULL
  call MPI_Irecv(incoming, 64, MPI_INTEGER, peer, 5, MPI_COMM_WORLD, requests(2), error)
  call MPI_Send(outgoing, 4, MPI_INTEGER, peer, 5, MPI_COMM_WORLD, error)
  call MPI_Waitany(2, requests, which, status, error)
  if (which /= 2 .or. status(MPI_TAG) /= 5) error stop 'wrong status'
  call MPI_Irecv(incoming, 64, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Isend(outgoing, 8, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, incoming, 3, MPI_INTEGER, &
                     MPI_COMM_WORLD, error)
  call MPI_Comm_set_name(MPI_COMM_WORLD, 'the pair', error)
  call MPI_Comm_get_name(MPI_COMM_WORLD, label, length, error)
  if (label /= 'the pair' .or. length /= 8 .or. MPI_Wtick() <= 0) error stop 'wrong name'
end subroutine

subroutine through_f08(peer, total)
  use mpi_f08
  implicit none
  integer :: peer, total, outgoing(64), incoming(64), which
  type(MPI_Request) :: requests(2)
  type(MPI_Info) :: info
  character(len=12) :: text
  logical :: found
  outgoing = 1
  call MPI_Irecv(incoming, 64, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2))
  call MPI_Isend(outgoing, 16, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  call MPI_Irecv(incoming, 64, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2))
  call MPI_Send(outgoing, 32, MPI_INTEGER, peer, 0, MPI_COMM_WORLD)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, incoming, 3, MPI_INTEGER, MPI_COMM_WORLD)
  call MPI_Info_create(info)
  call MPI_Info_set(info, 'colour', 'deep blue')
  call MPI_Info_get(info, 'colour', len(text), text, found)
  if (.not. found .or. text /= 'deep blue') error stop 'wrong value'
end subroutine

program bindings
  use mpi
  implicit none
  integer :: rank, total, provided, error
  call MPI_Init_thread(MPI_THREAD_SINGLE, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  total = 1
  call through_header(1 - rank, total)
  call through_module(1 - rank, total)
  call through_f08(1 - rank, total)
  if (rank == 0) print '(i0)', total
  call MPI_Finalize(error)
end program
