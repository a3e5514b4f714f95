/* Smooths blocks of a signal in parallel, and sums their energy one block after another. */
#include <starpu.h>
#include <stdio.h>

enum { BLOCKS = 16, LENGTH = 100000, PASSES = 20 };

static void smooth(void *buffers[], void *argument)
{
    (void)argument;
    float *block = (float *)STARPU_VECTOR_GET_PTR(buffers[0]);
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 1; i < LENGTH - 1; i++)
            block[i] = (block[i - 1] + block[i] + block[i + 1]) / 3;
}

static void add_energy(void *buffers[], void *argument)
{
    (void)argument;
    const float *block = (const float *)STARPU_VECTOR_GET_PTR(buffers[0]);
    double *energy = (double *)STARPU_VARIABLE_GET_PTR(buffers[1]);
    for (int i = 0; i < LENGTH; i++)
        *energy += block[i] * block[i];
}

static struct starpu_codelet smoothing = {
    .cpu_funcs = {smooth}, .nbuffers = 1, .modes = {STARPU_RW}};
static struct starpu_codelet summing = {
    .cpu_funcs = {add_energy}, .nbuffers = 2, .modes = {STARPU_R, STARPU_RW}};

int main(void)
{
    static float signal[BLOCKS][LENGTH];
    double energy = 0;
    starpu_data_handle_t blocks[BLOCKS], total;
    if (starpu_init(NULL) != 0)
        return 1;
    starpu_variable_data_register(&total, STARPU_MAIN_RAM, (uintptr_t)&energy, sizeof energy);
    for (int b = 0; b < BLOCKS; b++) {
        for (int i = 0; i < LENGTH; i++)
            signal[b][i] = (float)((b + i) % 7 + 1);
        starpu_vector_data_register(&blocks[b], STARPU_MAIN_RAM, (uintptr_t)signal[b], LENGTH,
                                    sizeof **signal);
    }
    for (int b = 0; b < BLOCKS; b++)
        starpu_task_insert(&smoothing, STARPU_RW, blocks[b], 0);
    for (int b = 0; b < BLOCKS; b++)
        starpu_task_insert(&summing, STARPU_R, blocks[b], STARPU_RW, total, 0);
    for (int b = 0; b < BLOCKS; b++)
        starpu_data_unregister(blocks[b]);
    starpu_data_unregister(total);
    starpu_shutdown();
    printf("energy %.6g\n", energy);
    return 0;
}
