/* Timers are named as PDT names them: "int ns::f(double *) const [{f.cpp} {3,1}-{7,1}]". */
#pragma once

#include "instrumentor/routines.h"

/* Sets the routine's name, signature and declaration, the first time. */
void routine_describe(const struct unit *unit, struct routine *routine);

/* `end` is just past the last character. The caller frees these. */
char *name_with_range(const char *name, struct place begin, struct place end);
char *routine_timer_name(struct unit *unit, const struct routine *routine);

/* `text` as a C string literal. */
char *string_literal(const char *text);
