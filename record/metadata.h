/* Keys of metadata that the runtime sets and the readers interpret. */
#pragma once

#define META_THREAD_NAME "Thread Name"
#define META_TICK "Taut Tick (usec)" /* the grain of estimated times */
