/* usage.c notes in every profile what the kernel knows of the process, and its threads' names. */
#pragma once

#define KEY_THREAD_NAME "Thread Name" /* the readers' META_THREAD_NAME */
