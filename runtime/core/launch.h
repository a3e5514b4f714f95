/* Under tau_exec every process below the first has libtaut too: the shell of a launch script, each
 * tool that it calls, MPI's daemons. Those are not what the user came to measure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool launch_skips_process(void);
/* The id that tau_exec gave to all that it starts; 0 without tau_exec. */
uint64_t launch_run(void);

/* Whether tau_exec started this process through another, and did not become it. */
bool launch_is_indirect(void);
/* Whether the launch may have other programs: also if a script has called tau_exec again. */
bool launch_is_shared(void);
