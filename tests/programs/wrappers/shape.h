#ifndef SHAPE_H
#define SHAPE_H

int area(int side);

static inline int from_header(int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += i;
    return sum;
}

#endif
