! A hot loop in a procedure of a module.
module physics
  implicit none
contains
  subroutine relax(cells)
    real(8), intent(inout) :: cells(:)
    integer :: i
    do i = 2, size(cells) ! first line of the loop
      cells(i) = 1 / (cells(i - 1) + 3) ! last line of the loop
    end do
  end subroutine
end module

program solver
  use physics
  implicit none
  real(8) :: cells(50000) = 1
  real :: seconds = 0
  do while (seconds < 0.12)
    call relax(cells)
    call cpu_time(seconds)
  end do
  if (cells(9) < 0) stop 1
end program
