/* The page's timeline: a trace of any size, reduced to what a page can hold. */
#pragma once

#include <jansson.h>

/* What share/viewer/timeline.js draws. NULL, after a message, if the trace cannot be read. */
json_t *timeline_json(const char *path);
