/* Stands in for a GPU's adapter: three launches, whose work is reported afterwards. */
#include "runtime/probes/devices.h"
#include "runtime/trace/devices.h"

#include <unistd.h>

int main(void)
{
    static struct device device;
    uint32_t launch = taut_region(&(struct region_spec){.name = "launch", .groups = "CUDA"});
    uint32_t kernel = taut_region(&(struct region_spec){.name = "kernel", .groups = "CUDA"});
    uint64_t times[4];
    for (int i = 0; i < 3; i++) {
        taut_region_start(launch);
        taut_trace_launch(i + 1);
        taut_region_stop(launch);
        times[i] = taut_clock();
        usleep(100);
    }
    times[3] = taut_clock();

    struct own_work work;
    taut_own_work_begin(&work);
    taut_device_create(&device, "stream 7");
    for (int i = 0; i < 3; i++)
        taut_device_add(&device, 0, kernel, times[i + 1] - times[i]);
    taut_own_work_end(&work);
    struct lane *lane = taut_trace_device(device.thread->index);
    for (int i = 0; i < 3; i++)
        taut_trace_interval(lane, kernel, times[i], times[i + 1], i + 1);
    return 0;
}
