/* TAU's merged profile, tauprofile.xml. These bring in libxml2. */
#pragma once

#include "profile/formats/label.h"

bool xml_write(struct profile *profile, const char *path);
/* The file may be gzipped. */
bool xml_read(struct profile *empty, const char *path);
bool xml_read_label(const char *path, struct run_label *label);
