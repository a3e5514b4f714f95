#pragma once

/* Inside MPI_Finalize, on every rank. With TAU_PROFILE_FORMAT=merged it ends measuring and leaves
 * one profile for the job; if that fails anywhere, every rank writes its own files instead. */
void merged_write(void);
