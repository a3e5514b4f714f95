/* Smooths an image along its rows and along its columns. Both do the same arithmetic, but one walks
 * across the cache. */
#include <stdio.h>

enum { SIZE = 1024, ROUNDS = 40 };

static float image[SIZE][SIZE];

static void smooth_rows(void)
{
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x + 1 < SIZE; x++)
            image[y][x] = (image[y][x] + image[y][x + 1]) / 2;
}

static void smooth_columns(void)
{
    for (int x = 0; x < SIZE; x++)
        for (int y = 0; y + 1 < SIZE; y++)
            image[y][x] = (image[y][x] + image[y + 1][x]) / 2;
}

int main(void)
{
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            image[y][x] = (float)(x ^ y);
    for (int round = 0; round < ROUNDS; round++) {
        smooth_rows();
        smooth_columns();
    }
    printf("the corner is now %.2f\n", image[0][0]);
    return 0;
}
