/* CUDA's API calls, timed on the thread that makes them. */
#pragma once

#include <cupti.h>

CUptiResult calls_subscribe(CUpti_SubscriberHandle *subscriber);
