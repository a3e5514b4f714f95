/* How the runtime speaks: one warning for all that goes wrong with measuring, and a log. */
#pragma once

#include "base/message.h"
#include "base/settings.h"

extern bool trouble_reported;

#define trouble(...)                                                           \
    do {                                                                       \
        if (!__atomic_exchange_n(&trouble_reported, true, __ATOMIC_RELAXED) || \
            setting_flag(SETTING_TAU_VERBOSE))                                 \
            warning(__VA_ARGS__);                                              \
    } while (0)

#define verbose(...)                           \
    do {                                       \
        if (setting_flag(SETTING_TAU_VERBOSE)) \
            notice(__VA_ARGS__);               \
    } while (0)
