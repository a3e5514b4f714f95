#include "base/home.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char home[PATH_MAX];

static void find_home(void)
{
    Dl_info info;
    struct link_map *module;
    if (*home || !dladdr1(home, &info, (void **)&module, RTLD_DL_LINKMAP) ||
        !realpath(*module->l_name ? module->l_name : "/proc/self/exe", home))
        return;
    *strrchr(home, '/') = '\0';
    int levels = strcmp(basename(home), "taut") == 0 ? 2 : 1;
    for (char *slash; levels-- && (slash = strrchr(home, '/'));)
        *slash = '\0';
}

/* Early, because a library loaded by a relative path is lost after a chdir. */
__attribute__((constructor(101))) static void find_home_early(void)
{
    int saved_errno = errno;
    find_home();
    errno = saved_errno;
}

bool home_path(const char *relative, char path[PATH_MAX])
{
    find_home();
    return snprintf(path, PATH_MAX, "%s/%s", home, relative) < PATH_MAX && access(path, F_OK) == 0;
}

void *home_symbol(const char *library, const char *name)
{
    char path[PATH_MAX];
    if (!home_path(library, path))
        return NULL;
    /* Naming dlopen would make the linker warn about every static program. */
    void *(*load)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");
    void *handle = load ? load(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    void *symbol = handle ? dlsym(handle, name) : NULL;
    dlerror();
    return symbol;
}
