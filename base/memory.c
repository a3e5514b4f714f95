#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Initial-exec, because any other model allocates on first use. */
static __thread jmp_buf *escape __attribute__((tls_model("initial-exec")));

void out_of_memory(void)
{
    if (escape)
        longjmp(*escape, 1);
    fail("out of memory");
    exit(EXIT_FAILURE);
}

bool memory_guarded(bool (*work)(void *), void *argument)
{
    jmp_buf here;
    jmp_buf *outer = escape;
    volatile bool done = false;
    if (!setjmp(here)) {
        escape = &here;
        done = work(argument);
    }
    escape = outer;
    return done;
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *string_copy(const char *text)
{
    return checked(strdup(text));
}

char *string_slice(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *string_vformat(const char *format, va_list values)
{
    char *text;
    return checked(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *string_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = string_vformat(format, values);
    va_end(values);
    return text;
}
