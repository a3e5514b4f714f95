/* Linked into an XRay build, this turns its flight recorder on, which no setting does. */
#include <stdlib.h>

/* XRay's own header is C++. */
int xray_start_mode(const char *mode, const char *flags) __asm__("__xray_log_init_mode");

__attribute__((constructor)) static void start_recording(void)
{
    enum { INITIALIZED = 2 };
    if (xray_start_mode("xray-fdr", "func_duration_threshold_us=0") != INITIALIZED)
        abort();
}
