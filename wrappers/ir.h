/* An edit of Clang's IR in its text form, which has been the same from one release to the next. */
#pragma once

#include "wrappers/words.h"

/* Copies `input` to `output`, taking the marks of -finstrument-functions off the functions that
 * the compiler made up and those from files whose paths contain one of `unhooked`. The module
 * also gets `assembly`, if not NULL. On failure errno is set. */
bool ir_edit(const char *input, const char *output, const word_list *unhooked,
             const char *assembly);
