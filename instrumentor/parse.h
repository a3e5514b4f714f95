#pragma once

#include "instrumentor/unit.h"

#include <clang-c/Index.h>

/* NULL if libclang finds an error, which is then the unit's failure. */
CXTranslationUnit unit_parse(struct unit *unit);

/* Disposes of the string, and returns a copy to free. */
char *string_from_clang(CXString string);
