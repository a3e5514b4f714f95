/* The page's sections, one function each; share/viewer/data.js gives their types. Those that may
 * have nothing to show then return NULL. */
#pragma once

#include "analysis/page/json.h"
#include "analysis/survey/lines.h"

/* At most `budget` figures go to functions' values on each thread. */
json_t *metric_section(const struct survey *survey, const struct summary *summary,
                       const struct listing *listing, size_t budget);

json_t *events_section(const struct profile *profile);
json_t *matrix_section(const struct profile *profile);
json_t *metadata_section(const struct profile *profile);
