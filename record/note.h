/* How a compiler-instrumented module carries its select file: as an allocated ELF note, which the
 * runtime finds in memory. The description is the file's text and a NUL. A module may have many
 * such notes, one from each object; a function is timed if every distinct text admits it. */
#pragma once

#define SELECTION_NOTE_SECTION ".note.taut"
#define SELECTION_NOTE_OWNER "Taut"
enum { SELECTION_NOTE_TYPE = 1 };
