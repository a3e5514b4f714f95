/* StarPU 1.3 has no tool interface, but calls its own functions through the PLT. Those below are
 * private: their arguments are passed on as whole registers, so that another release, which is not
 * measured, is not harmed either. */
#include "runtime/adapters/starpu/library.h"
#include "runtime/adapters/starpu/worker.h"

typedef uintptr_t word;
#define PARAMETERS word first, word second, word third, word fourth, word fifth, word sixth
#define FORWARD(name) real_##name(first, second, third, fourth, fifth, sixth)
#define PRIVATE(name)             \
    EXPORT word name(PARAMETERS); \
    IMPORT(name);                 \
    word name(PARAMETERS)

IMPORT(starpu_task_get_current);
IMPORT(starpu_task_get_implementation);
IMPORT(starpu_worker_get_id);
IMPORT(starpu_worker_get_type);

/* The first thing that every driver does, after which the thread knows its worker. */
PRIVATE(_starpu_driver_start)
{
    word result = FORWARD(_starpu_driver_start);
    if (library_known)
        worker_begin(real_starpu_worker_get_id());
    return result;
}

#define THEN(name, action)           \
    PRIVATE(name)                    \
    {                                \
        word result = FORWARD(name); \
        action();                    \
        return result;               \
    }
THEN(_starpu_cpu_driver_init, worker_end_init)
THEN(_starpu_cuda_driver_init, worker_end_init)
THEN(_starpu_opencl_driver_init, worker_end_init)
THEN(_starpu_cpu_driver_deinit, worker_end)
THEN(_starpu_cuda_driver_deinit, worker_end)
THEN(_starpu_opencl_driver_deinit, worker_end)

/* (task, job, asynchronous) */
PRIVATE(_starpu_fetch_task_input)
{
    const struct starpu_task *task = (const struct starpu_task *)first;
    if (library_known && STARPU_TASK_GET_NBUFFERS(task))
        worker_begin_transfer();
    return FORWARD(_starpu_fetch_task_input);
}

static const void *function_of(struct starpu_task *task)
{
    unsigned implementation = real_starpu_task_get_implementation(task);
    if (worker_is_cpu())
        return task->cl->cpu_funcs[implementation];
    if (real_starpu_worker_get_type(real_starpu_worker_get_id()) == STARPU_CUDA_WORKER)
        return task->cl->cuda_funcs[implementation];
    return task->cl->opencl_funcs[implementation];
}

/* A GPU's worker has no current task when one comes out of its pipeline. */
static void begin_task(int rank)
{
    struct starpu_task *task = real_starpu_task_get_current();
    if (!task)
        worker_begin_task(NULL);
    else if (rank == 0 || task->cl->type != STARPU_FORKJOIN)
        worker_begin_task(function_of(task));
}

/* (worker, job, architecture, rank in a parallel task, profiling). The master of a parallel
 * context calls it again, from inside, for each of its sleeping workers. */
PRIVATE(_starpu_driver_start_job)
{
    static THREAD_LOCAL unsigned depth;
    depth++;
    word result = FORWARD(_starpu_driver_start_job);
    if (--depth == 0 && library_known)
        begin_task((int)fourth);
    return result;
}

PRIVATE(_starpu_driver_end_job)
{
    worker_end_task();
    return FORWARD(_starpu_driver_end_job);
}

/* (from node, to node, bytes), for every copy, whether StarPU's own profiling is on or not. */
PRIVATE(_starpu_bus_update_profiling_info)
{
    count_transfer(first, second, third);
    return FORWARD(_starpu_bus_update_profiling_info);
}
