/* Loads, runs and unloads each plugin that it is given. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        void (*enter)(void) = dlsym(plugin, "enter");
        enter();
        dlclose(plugin);
    }
    return 0;
}
