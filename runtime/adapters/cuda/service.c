/* The CUDA adapter's start. CUPTI tells it of each API call as that is made (calls.c), and of the
 * GPU's work long afterwards (activity.c). A correlation id ties the two together (launches.c). */
#include "base/message.h"
#include "runtime/adapters/cuda/activity.h"
#include "runtime/adapters/cuda/calls.h"
#include "runtime/core/runtime.h"

#include <dlfcn.h>

static bool has_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (driver)
        dlclose(driver);
    dlerror();
    return driver;
}

/* Without a driver, CUPTI's own word is "unknown error". */
static void explain(CUptiResult result)
{
    const char *name = "an error";
    cuptiGetResultString(result, &name);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        notice("CUDA is not measured: another profiler or a debugger is using CUPTI");
    else if (!has_driver())
        notice("CUDA is not measured: there is no GPU driver");
    else
        notice("CUDA is not measured: there is no GPU, or its driver is too old for CUPTI (%s)",
               name);
}

static bool start(void)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = calls_subscribe(&subscriber);
    if (result == CUPTI_SUCCESS && (result = activity_start()) != CUPTI_SUCCESS)
        cuptiUnsubscribe(subscriber);
    if (result != CUPTI_SUCCESS)
        explain(result);
    return result == CUPTI_SUCCESS;
}

static const struct service cuda = {.start = start, .drain = activity_drain};
SERVICE(cuda)
