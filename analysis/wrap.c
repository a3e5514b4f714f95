/* `taut wrap`: another name for tau_compiler.sh, which reads its own options. */
#include "base/command.h"
#include "base/home.h"
#include "base/memory.h"

#include <unistd.h>

static int run(int argc, char **argv);

const struct command wrap_command = {
    .name = "taut wrap",
    .operands = "COMPILER [ARGUMENT...]",
    .summary = "Runs any compiler command, with instrumentation.",
    .run = run,
};

static int run(int argc, char **argv)
{
    (void)argc;
    char path[PATH_MAX];
    argv[0] = (char *)wrap_command.name;
    if (home_path("bin/tau_compiler.sh", path))
        execv(path, argv);
    return !fail("cannot run %s: %m", path);
}
