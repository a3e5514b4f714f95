#include "shape.h"

#include <stdio.h>

int main(void)
{
    int sum = 0;
    for (int side = 1; side <= 3; side++)
        sum += area(side);
    printf("%d\n", sum);
    return 0;
}
