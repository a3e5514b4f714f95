// Relaxes a rod's temperature on the GPU. One kernel is launched from two places, which the
// profile tells apart.
#include <cstdio>
#include <nvtx3/nvToolsExt.h>

enum { POINTS = 1 << 20, BLOCK = 256, BYTES = POINTS * sizeof(float) };

__global__ void sweep(float *rod, int parity)
{
    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + parity;
    if (i > 0 && i < POINTS - 1)
        rod[i] = (rod[i - 1] + rod[i + 1]) / 2;
}

void relax(float *rod, int steps)
{
    for (int step = 0; step < steps; step++)
        sweep<<<POINTS / 2 / BLOCK, BLOCK>>>(rod, step % 2);
    cudaDeviceSynchronize();
}

void warm_up(float *rod)
{
    const float flame = 100;
    cudaMemset(rod, 0, BYTES);
    cudaMemcpy(rod, &flame, sizeof flame, cudaMemcpyHostToDevice);
    relax(rod, 10);
}

int main()
{
    float *rod, near_flame = 0;
    nvtxRangePushA("set-up");
    cudaError_t error = cudaMalloc(&rod, BYTES);
    nvtxRangePop();
    if (error != cudaSuccess) {
        std::printf("nothing to do: %s\n", cudaGetErrorString(error));
        return 0;
    }
    warm_up(rod);
    relax(rod, 1000);
    cudaMemcpy(&near_flame, rod + 10, sizeof near_flame, cudaMemcpyDeviceToHost);
    cudaFree(rod);
    std::printf("temperature %.2f\n", near_flame);
    return 0;
}
