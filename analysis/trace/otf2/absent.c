/* Built in place of the rest of this folder where configure found no OTF2. */
#include "analysis/trace/exports.h"

bool trace_export_otf2(struct scope *scope, const char *directory)
{
    (void)scope;
    return fail("cannot write %s: Taut was built without OTF2; install version 3 of that library "
                "(libotf2-trace-dev on Debian) and build again",
                directory);
}
