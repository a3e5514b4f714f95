#include "shape.h"

static int square(int side)
{
    return side * side;
}

int area(int side)
{
    return square(side) + from_header(side);
}
