#include "runtime/adapters/mpi/generator/prototypes.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

static const char separators[] = " \t\n*[]()";

/* The first word that is not a qualifier, or NULL. MPI's types are all one word. */
static char *type_word(char *text)
{
    for (char *word; (word = strsep(&text, separators));) {
        if (*word && !equal(word, "const") && !equal(word, "extern") && !equal(word, "volatile"))
            return word;
    }
    return NULL;
}

static void parse_parameters(char *list, struct prototype *prototype)
{
    for (char *text; (text = strsep(&list, ","));) {
        struct parameter parameter = {0};
        for (const char *c = text; *c; c++)
            parameter.pointers += *c == '*' || *c == '[';
        parameter.type = type_word(text);
        if (parameter.type && !equal(parameter.type, "...") &&
            (parameter.pointers || !equal(parameter.type, "void")))
            vector_push(&prototype->parameters, parameter);
    }
}

static void parse_statement(char *statement, prototype_vector *prototypes)
{
    char *list = strchr(statement, '(');
    if (!list)
        return;
    *list++ = '\0';
    statement = trim(statement);
    char *name = statement + strlen(statement);
    while (name > statement && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
        name--;
    if (name == statement || !starts_with(name, "MPI"))
        return;
    name[-1] = '\0';
    struct prototype prototype = {.name = name, .result = type_word(statement)};
    if (!prototype.result || equal(prototype.result, "typedef"))
        return;
    parse_parameters(list, &prototype);
    vector_push(prototypes, prototype);
}

void prototypes_parse(char *header, prototype_vector *prototypes)
{
    for (char *directive = header; (directive = strstr(directive, "\n#"));) {
        directive++;
        memset(directive, ' ', strcspn(directive, "\n"));
    }
    for (char *statement; (statement = strsep(&header, ";{}"));)
        parse_statement(statement, prototypes);
}

const struct prototype *prototype_named(const prototype_vector *prototypes, const char *name)
{
    vector_each (prototype, prototypes) {
        if (strcasecmp(prototype->name, name) == 0)
            return prototype;
    }
    return NULL;
}
