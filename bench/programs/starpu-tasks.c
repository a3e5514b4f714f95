/* Runs tasks that do nothing, and prints the nanoseconds that each took from first to last.
 * Usage: starpu-tasks TASKS BUFFERS, with 0 or 1 buffers. */
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 1000 };

static void nothing(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
}

int main(int argc, char **argv)
{
    if (argc != 3 || starpu_init(NULL) != 0)
        return 1;
    int tasks = atoi(argv[1]), value = 0;
    struct starpu_codelet codelet = {
        .cpu_funcs = {nothing}, .nbuffers = atoi(argv[2]), .modes = {STARPU_R}};
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&value, sizeof value);
    double start = starpu_timing_now();
    for (int i = 1; i <= tasks; i++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        task->handles[0] = handle;
        if (starpu_task_submit(task) != 0)
            return 1;
        if (i % BATCH == 0 || i == tasks)
            starpu_task_wait_for_all();
    }
    double microseconds = starpu_timing_now() - start;
    starpu_data_unregister(handle);
    starpu_shutdown();
    printf("%.1f\n", microseconds * 1000 / tasks);
    return 0;
}
