/* Names for the addresses that were sampled. */
#pragma once

#include "profile/finalize/finalize.h"
#include "record/record.h"

/* Adds a module to the profile's code map, with what tells its file from any other. */
uint32_t code_add_module(struct profile *profile, const struct module_block *module);

/* Gives frames and a loop to each location that has none, also in a profile that was merged from
 * many. False if a binary was missing or rebuilt. */
bool code_name_locations(struct profile *profile, const struct finalize_options *options);
