/* The input is a select file, and its first line is also a routine and a pattern. */
#include "select-files/select.h"
#include "base/text.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = string_slice((const char *)data, size);
    AUTO_FREE char *line = string_slice(text, strcspn(text, "\n"));
    struct select_routine routine = {line, line, size & 1};
    struct selection selection = {0};
    selection_parse(&selection, text, "fuzz");
    selection_judge(&selection, &routine);
    selection_free(&selection);

    select_routine_matches(text + strlen(line), &routine);
    select_file_matches(text + strlen(line), line);
    /* A name pasted from a profile must select its routine. */
    if (!select_routine_matches(line, &routine))
        abort();
    return 0;
}
