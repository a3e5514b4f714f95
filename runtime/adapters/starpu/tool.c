/* StarPU 1.4 and later: its profiling-tool interface. */
#include "base/memory.h"
#include "runtime/adapters/starpu/library.h"
#include "runtime/adapters/starpu/worker.h"

#include <starpu_profiling_tool.h>

EXPORT void starpu_prof_tool_library_register(starpu_prof_tool_entry_register_func subscribe,
                                              starpu_prof_tool_entry_register_func unsubscribe);

static void on_event(struct starpu_prof_tool_info *info, union starpu_prof_tool_event_info *event,
                     struct starpu_prof_tool_api_info *api)
{
    (void)event, (void)api;
    switch (info->event_type) {
    case starpu_prof_tool_event_driver_init:
        return worker_begin(info->worker_id);
    case starpu_prof_tool_event_driver_init_end:
        return worker_end_init();
    case starpu_prof_tool_event_driver_deinit:
        return worker_end();
    /* What StarPU calls a transfer is the idle loop, which ends when the worker takes a task. */
    case starpu_prof_tool_event_end_transfer:
        return worker_begin_transfer();
    /* starpu_execute_on_each_worker reports its function so, inside a CPU's task. */
    case starpu_prof_tool_event_start_gpu_exec:
        return worker_is_cpu() ? (void)0 : worker_begin_task(info->fun_ptr);
    case starpu_prof_tool_event_start_cpu_exec:
        return worker_begin_task(info->fun_ptr);
    default:
        return worker_end_task();
    }
}

void starpu_prof_tool_library_register(starpu_prof_tool_entry_register_func subscribe,
                                       starpu_prof_tool_entry_register_func unsubscribe)
{
    static const enum starpu_prof_tool_event events[] = {
        starpu_prof_tool_event_driver_init,    starpu_prof_tool_event_driver_init_end,
        starpu_prof_tool_event_driver_deinit,  starpu_prof_tool_event_end_transfer,
        starpu_prof_tool_event_start_cpu_exec, starpu_prof_tool_event_end_cpu_exec,
        starpu_prof_tool_event_start_gpu_exec, starpu_prof_tool_event_end_gpu_exec};
    (void)unsubscribe;
    for (size_t i = 0; library_bind() && i < COUNT_OF(events); i++)
        subscribe(events[i], on_event, starpu_prof_tool_command_reg);
}

IMPORT(starpu_interface_data_copy);

/* The tool interface counts buffers, not bytes. Data interfaces tell StarPU of each copy here. */
EXPORT void starpu_interface_data_copy(unsigned from_node, unsigned to_node, size_t bytes)
{
    count_transfer(from_node, to_node, bytes);
    real_starpu_interface_data_copy(from_node, to_node, bytes);
}
