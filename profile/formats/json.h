/* A profile as JSON: lists of flat records, each of which makes a data frame. */
#pragma once

#include "base/text.h"
#include "profile/profile.h"

bool json_write(struct profile *profile, const char *path);

/* Appends any bytes as a quoted string. */
void json_append_text(text_buffer *json, const char *text);
