#include "runtime/adapters/mpi/front/bind.h"

#include "base/home.h"
#include "base/message.h"
#include "runtime/adapters/interpose.h"

#include <dlfcn.h>
#include <unistd.h>

/* As stubs.S lays it out. */
struct stub {
    void *target;
    uint32_t binding;
    char name[];
};

extern const char mpi_soname[];
void *stub_bind(struct stub *stub);

static bool program_uses_our_mpi(void)
{
    Dl_info theirs;
    void *init = definition_anywhere("PMPI_Init");
    if (!init || !dladdr(init, &theirs))
        return false; /* a serial stand-in for MPI, or a namesake */
    void *ours = dlopen(mpi_soname, RTLD_LAZY | RTLD_NOLOAD);
    if (ours && dlsym(ours, "PMPI_Init") == init)
        return true;
    warn_once("MPI calls are not timed: the program uses %s, and Taut was built for %s; "
              "configure Taut with the program's mpicc",
              theirs.dli_fname, mpi_soname);
    return false;
}

static void *load_binder(void)
{
    char path[PATH_MAX];
    if (!program_uses_our_mpi())
        return NULL;
    home_path("lib/taut/libtaut-mpi-calls.so", path);
    void *calls = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!calls)
        warn_once("MPI calls are not timed: %s", dlerror());
    return calls ? dlsym(calls, "taut_mpi_bind") : NULL;
}

/* A program may have found our name through a weak reference or dlsym, with no MPI behind it. */
static void *real_function(const char *name)
{
    void *real = definition_anywhere(name);
    if (!real && !definition_anywhere("PMPI_Init") && dlopen(mpi_soname, RTLD_LAZY | RTLD_GLOBAL))
        real = definition_anywhere(name);
    if (real)
        return real;
    fail("no loaded library defines %s; link the program with -Wl,--no-as-needed", name);
    _exit(127); /* as the loader would */
}

void *stub_bind(struct stub *stub)
{
    static __typeof__(&taut_mpi_bind) binder;
    struct own_work work;
    taut_own_work_begin(&work);
    void *target = real_function(stub->name);
    if (!binder)
        binder = load_binder();
    if (binder)
        target = binder(stub->binding, target);
    dlerror();
    taut_own_work_end(&work);
    __atomic_store_n(&stub->target, target, __ATOMIC_RELEASE);
    return target;
}
