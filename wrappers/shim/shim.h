/* How a wrapper tells the library that it preloads into a compiler which files to replace: with
 * a folder of links to the copies, each named after its original's device and inode. That finds
 * a header however its path is spelled. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

#define SHIM_LIBRARY "libtaut-substitute.so"
#define SHIM_FOLDER_VARIABLE "TAUT_SUBSTITUTES"
/* Appears in the folder once a copy has been read. */
#define SHIM_MARK "used"

static inline bool shim_link_path(char path[PATH_MAX], const char *folder,
                                  const struct stat *original)
{
    return snprintf(path, PATH_MAX, "%s/%jx-%jx", folder, (uintmax_t)original->st_dev,
                    (uintmax_t)original->st_ino) < PATH_MAX;
}
