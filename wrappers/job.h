/* One call of a wrapper. */
#pragma once

#include "select-files/select.h"
#include "wrappers/arguments.h"
#include "wrappers/toolchain.h"

struct job {
    struct options options;
    struct toolchain toolchain;
    struct arguments arguments;
    struct selection selection; /* its text is NULL without a select file */
    word_list added_flags;      /* for TAU.h and MPI; they go with every compile */
    bool probe;                 /* a build system's test, which gets the plain compiler's answer */
    bool measured;              /* whether there is to be instrumentation and a runtime at all */
};

/* The whole life of a wrapper. */
_Noreturn void wrapper_main(enum driver driver, int argc, char **argv);

/* Compiles one source. When the job links, the source gets its `object`. */
int compile_source(struct job *job, struct argument *source);
bool wants_instrumentation(const struct job *job, const struct argument *source);

int link_program(struct job *job);
/* The flags that bring in the runtime, as they would follow the program's objects. */
word_list link_flags_to_show(struct job *job);
