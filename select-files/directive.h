/* One line of a select file's instrument section. */
#pragma once

#include "select-files/select.h"

/* Prints its own errors. Free the directive whether or not it succeeds. */
bool directive_parse(struct select_directive *directive, const char *text, const char *origin,
                     long line);
void directive_free(struct select_directive *directive);
