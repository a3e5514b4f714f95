/* The CUDA adapter's start. CUPTI tells it of each API call as that is made (calls.c), and of the
 * GPU's work long afterwards (activity.c). A correlation id ties the two together (launches.c). */
#include "base/message.h"
#include "runtime/adapters/cuda/activity.h"
#include "runtime/adapters/cuda/calls.h"
#include "runtime/core/runtime.h"

static const char *explanation(CUptiResult result)
{
    const char *name = "CUPTI failed";
    switch (result) {
    case CUPTI_ERROR_NOT_INITIALIZED:
        return "there is no GPU driver, or it is older than the toolkit that Taut was built with";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "another profiler or a debugger is using CUPTI";
    default:
        cuptiGetResultString(result, &name);
        return name;
    }
}

static bool start(void)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = calls_subscribe(&subscriber);
    if (result == CUPTI_SUCCESS && (result = activity_start()) != CUPTI_SUCCESS)
        cuptiUnsubscribe(subscriber);
    if (result != CUPTI_SUCCESS)
        notice("CUDA is not measured: %s", explanation(result));
    return result == CUPTI_SUCCESS;
}

static const struct service cuda = {.start = start, .drain = activity_drain};
SERVICE(cuda)
