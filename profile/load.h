/* The way in for every reader. */
#pragma once

#include "profile/profile.h"

/* Reads directories and files of any format into one empty profile; with no paths, $PROFILEDIR
 * or else the working directory. Finalizes what dead processes left and takes snapshots of live
 * ones. Prints errors, progress, and notices on missing ranks, earlier runs and unfinished ones. */
bool profile_load(struct profile *profile, char *const *paths, size_t path_count);

/* Adds the threads of `from` to `into`, renumbering names, and frees `from`. */
void profile_merge(struct profile *into, struct profile *from);
