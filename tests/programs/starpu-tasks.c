/* Tasks in known numbers on known workers. The argument chooses which. */
#include <starpu.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LENGTH = 10000, DISK_SIZE = 64 << 20 };

static int values[LENGTH];
static starpu_data_handle_t handle;

static void increment(void *buffers[], void *argument)
{
    (void)argument;
    ++*(int *)STARPU_VECTOR_GET_PTR(buffers[0]);
}

static void rest(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
    usleep(30000);
}

static struct starpu_codelet incrementing = {
    .cpu_funcs = {increment}, .nbuffers = 1, .modes = {STARPU_RW}};
static struct starpu_codelet resting = {.cpu_funcs = {rest}};

static void pinned(void)
{
    for (int i = 0; i < 5; i++)
        starpu_task_insert(&incrementing, STARPU_RW, handle, STARPU_EXECUTE_ON_WORKER, i % 2, 0);
    starpu_task_insert(&resting, STARPU_EXECUTE_ON_WORKER, 1, 0);
}

/* Writing on the disk's node leaves the only copy there, for the task to fetch. */
static void disk(void)
{
    int node = starpu_disk_register(&starpu_disk_unistd_ops, "disk", DISK_SIZE);
    starpu_data_acquire_on_node(handle, node, STARPU_RW);
    starpu_data_release_on_node(handle, node);
    starpu_task_insert(&incrementing, STARPU_RW, handle, 0);
}

static void many(void)
{
    for (int i = 0; i < 1000; i++)
        starpu_task_insert(&incrementing, STARPU_RW, handle, 0);
}

static int with_starpu(void (*submit)(void))
{
    if (starpu_init(NULL) != 0)
        return 1;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values, LENGTH,
                                sizeof *values);
    submit();
    starpu_task_wait_for_all();
    starpu_data_unregister(handle);
    starpu_shutdown();
    printf("value %d\n", *values);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "twice") == 0)
        return with_starpu(many) + with_starpu(many);
    return with_starpu(strcmp(argv[1], "disk") == 0 ? disk : pinned);
}
