/* What --list prints. Without it, these do nothing. */
#pragma once

#include "instrumentor/routines.h"

/* `reason` is why it is skipped; NULL if it is timed. */
void finding_report(const struct unit *unit, struct place place, const char *name,
                    const char *reason);
/* The select file's rule on that line matches something. */
void finding_matched(const struct unit *unit, long origin_line);

/* Reports each entry of the select file's lists that matches. */
void findings_match_routine(const struct unit *unit, const struct routine *routine);
void findings_match_file(const struct unit *unit, const struct source *source);
