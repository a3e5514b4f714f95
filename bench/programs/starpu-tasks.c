/* Runs tasks that do nothing on one worker, and prints the nanoseconds that each took.
 * Usage: starpu-tasks TASKS BUFFERS thread|inline. There are 0 or 1 buffers. With `inline` the main
 * thread is the worker too, so no time goes to waiting or to passing tasks between cores. */
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1000 };

static int done;

static void nothing(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
    done++;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int tasks = atoi(argv[1]), value = 0;
    struct starpu_driver driver = {.type = STARPU_CPU_WORKER};
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = 1;
    conf.ncuda = conf.nopencl = 0;
    conf.not_launched_drivers = &driver;
    conf.n_not_launched_drivers = strcmp(argv[3], "inline") == 0;
    if (starpu_init(&conf) != 0 || (conf.n_not_launched_drivers && starpu_driver_init(&driver)))
        return 1;
    struct starpu_codelet codelet = {
        .cpu_funcs = {nothing}, .nbuffers = atoi(argv[2]), .modes = {STARPU_R}};
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&value, sizeof value);

    double start = starpu_timing_now();
    for (int submitted = 1; submitted <= tasks; submitted++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        task->handles[0] = handle;
        if (starpu_task_submit(task) != 0)
            return 1;
        if (submitted % BATCH && submitted < tasks)
            continue;
        while (conf.n_not_launched_drivers && done < submitted)
            starpu_driver_run_once(&driver);
        starpu_task_wait_for_all();
    }
    double microseconds = starpu_timing_now() - start;

    starpu_data_unregister(handle);
    if (conf.n_not_launched_drivers)
        starpu_driver_deinit(&driver);
    starpu_shutdown();
    printf("%.1f\n", microseconds * 1000 / tasks);
    return 0;
}
