#include "wrappers/exec/program.h"

#include "base/file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_interpreter(int file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (pread(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment) > 0 &&
            segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

static const char *obstacle_in(int file)
{
    Elf64_Ehdr header;
    struct stat status;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || fstat(file, &status) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    if (!has_interpreter(file, &header))
        return "is statically linked";
    if (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
        ((status.st_mode & S_ISGID) && status.st_gid != getgid()))
        return "runs as another user or group";
    return NULL;
}

const char *preload_obstacle(const char *name)
{
    AUTO_FREE char *path = program_find(name, NULL);
    int file = path ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return NULL;
    const char *obstacle = obstacle_in(file);
    close(file);
    return obstacle;
}
