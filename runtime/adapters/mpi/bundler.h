/* Makes the packets of record/bundle.h that one rank passes on. Call under memory_guarded. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "record/bundle.h"
#include "record/record.h"

/* Zeroed is empty. */
struct bundler {
    struct string_table strings;
    VECTOR(uint32_t) uses;
    text_buffer new_strings, pieces;
    text_buffer packet; /* the latest */
};

/* How the strings of another rank's bundle are numbered in this one. */
typedef VECTOR(uint32_t) renumbering;

/* The record must be mapped at the addresses that it names. */
void bundler_pack(struct bundler *bundler, const struct record_header *record);
void bundler_relay(struct bundler *bundler, const char *packet, renumbering *numbers);
void bundler_free(struct bundler *bundler);
