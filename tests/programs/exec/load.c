/* Loads a library privately, as Python does, and runs its `main`. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*run)(int, char **) = library ? dlsym(library, "main") : NULL;
    return run ? run(argc - 1, argv + 1) : puts(dlerror());
}
