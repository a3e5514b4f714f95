/* The functions of a preprocessed mpi.h, as far as a wrapper needs to know them. */
#pragma once

#include "base/vector.h"

struct parameter {
    char *type;   /* without qualifiers and stars: "MPI_Comm", "char" */
    int pointers; /* stars and brackets */
};

struct prototype {
    char *name, *result;
    VECTOR(struct parameter) parameters; /* without any "..." */
};
typedef VECTOR(struct prototype) prototype_vector;

/* Cuts `header` up in place. */
void prototypes_parse(char *header, prototype_vector *prototypes);
/* In any letter case; NULL if there is none. */
const struct prototype *prototype_named(const prototype_vector *prototypes, const char *name);
