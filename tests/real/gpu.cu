// For gpu.py: launches known kernels, and prints what CUDA itself says of them as JSON.
#include <chrono>
#include <cstdio>
#include <cstdlib>

enum { LONG_LAUNCHES = 20, EMPTY_LAUNCHES = 100000, GRAPH_LAUNCHES = 10, BYTES = 1 << 20 };

void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

template <int CYCLES> __global__ void spin()
{
    for (long long start = clock64(); clock64() - start < CYCLES;)
        ;
}

__global__ void empty()
{
}
__global__ void in_graph()
{
}

// The events also see the gaps between kernels, which are small beside milliseconds.
double time_long_kernels(cudaStream_t stream)
{
    cudaEvent_t start, end;
    float milliseconds;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    cudaFuncAttributes loaded;
    check(cudaFuncGetAttributes(&loaded, spin<5000000>));
    check(cudaEventRecord(start, stream));
    for (int i = 0; i < LONG_LAUNCHES; i++)
        spin<5000000><<<1, 1, 0, stream>>>();
    check(cudaEventRecord(end, stream));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    return milliseconds * 1000.0;
}

double time_launches()
{
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < EMPTY_LAUNCHES; i++)
        empty<<<1, 1>>>();
    check(cudaDeviceSynchronize());
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / EMPTY_LAUNCHES;
}

void launch_graphs(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    in_graph<<<1, 1, 0, stream>>>();
    in_graph<<<1, 1, 0, stream>>>();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    for (int i = 0; i < GRAPH_LAUNCHES; i++)
        check(cudaGraphLaunch(ready, stream));
}

int main()
{
    static char host[BYTES];
    void *device;
    cudaStream_t stream;
    check(cudaMalloc(&device, BYTES));
    check(cudaStreamCreate(&stream));
    check(cudaMemset(device, 1, BYTES));
    check(cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost));
    double long_time = time_long_kernels(stream), launch_time = time_launches();
    launch_graphs(stream);
    check(cudaDeviceSynchronize());
    std::printf("{\"spin\": %d, \"empty\": %d, \"in_graph\": %d, \"bytes\": %d, "
                "\"spin_microseconds\": %f, \"launch_microseconds\": %f}\n",
                LONG_LAUNCHES, EMPTY_LAUNCHES, 2 * GRAPH_LAUNCHES, BYTES, long_time, launch_time);
    return 0;
}
