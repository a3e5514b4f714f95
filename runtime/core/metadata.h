/* runtime.h has the functions that set metadata. */
#pragma once

/* Notes the machine, the command and the settings. */
void metadata_describe_process(void);
