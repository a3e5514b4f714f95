! Each rank has C++ integrate a strip of a quarter circle, and the ranks add their strips up.
program integrate
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use mpi
  implicit none

  interface
    function strip_area(left, right, steps) bind(c)
      import :: c_double, c_int
      real(c_double), value :: left, right
      integer(c_int), value :: steps
      real(c_double) :: strip_area
    end function
  end interface

  integer :: rank, ranks, round, error
  real(c_double) :: area

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  do round = 1, 10
    area = strip_area(dble(rank) / ranks, dble(rank + 1) / ranks, round * 2000000)
    call MPI_Allreduce(MPI_IN_PLACE, area, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print '(a, f10.8)', 'pi is about ', 4 * area
  call MPI_Finalize(error)
end program
