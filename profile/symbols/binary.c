#include "profile/symbols/binary.h"

#include "base/text.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

typedef bool file_test(const struct binary *binary, const struct elf_file *file);

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header->sh_name);
        if (found && equal(found, name))
            return section;
    }
    return NULL;
}

static void close_file(struct elf_file *file)
{
    if (file->elf) {
        elf_end(file->elf);
        close(file->descriptor);
    }
    file->elf = NULL;
}

static bool try_file(const struct binary *binary, const char *path, file_test *accepts,
                     struct elf_file *file)
{
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0)
        return false;
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP, NULL);
    if (!file->elf)
        close(file->descriptor);
    else if (elf_kind(file->elf) != ELF_K_ELF || !accepts(binary, file))
        close_file(file);
    return file->elf;
}

/* Tries every file below the search directories whose name begins like the module's, which takes
 * in app.debug, app.old and libfoo.so.1.2. */
static bool try_search_directories(const struct binary *binary, file_test *accepts,
                                   struct elf_file *file)
{
    const char *name = basename(binary->module->path);
    for (size_t i = 0; binary->search && i < binary->search->count && !file->elf; i++) {
        char *roots[] = {binary->search->items[i], NULL};
        FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
        if (!walk)
            continue;
        for (FTSENT *entry; !file->elf && (entry = fts_read(walk));)
            if (starts_with(entry->fts_name, name))
                try_file(binary, entry->fts_path, accepts, file);
        fts_close(walk);
    }
    return file->elf;
}

static bool has_build_id(const struct binary *binary, const struct elf_file *file)
{
    const struct module_block *module = binary->module;
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (size > (ssize_t)sizeof module->build_id)
        size = sizeof module->build_id;
    return size == module->build_id_size && memcmp(id, module->build_id, size) == 0;
}

static bool is_loaded_file(const struct binary *binary, const struct elf_file *file)
{
    const struct module_block *module = binary->module;
    GElf_Shdr header;
    if (module->build_id_size)
        return has_build_id(binary, file) && elf_section(file->elf, ".text", &header);
    struct stat status;
    return fstat(file->descriptor, &status) == 0 && (uint64_t)status.st_size == module->file_size &&
           status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec ==
               module->file_nanoseconds;
}

static bool is_debug_file(const struct binary *binary, const struct elf_file *file)
{
    GElf_Shdr header;
    if (!elf_section(file->elf, ".debug_info", &header) &&
        !elf_section(file->elf, ".symtab", &header))
        return false;
    if (binary->module->build_id_size)
        return has_build_id(binary, file);
    GElf_Word checksum;
    size_t size;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && binary->loaded.elf && dwelf_elf_gnu_debuglink(binary->loaded.elf, &checksum) &&
           crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static bool has_dwarf(const struct binary *binary, const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_section(file->elf, ".debug_info", &header) && is_debug_file(binary, file);
}

static bool try_build_id(struct binary *binary, const char *directory)
{
    const struct module_block *module = binary->module;
    if (!module->build_id_size)
        return false;
    text_buffer text = {0};
    text_format(&text, "%s/.build-id/%02x/", directory, module->build_id[0]);
    for (uint32_t i = 1; i < module->build_id_size; i++)
        text_format(&text, "%02x", module->build_id[i]);
    text_append(&text, ".debug");
    AUTO_FREE char *path = text_take(&text);
    return try_file(binary, path, is_debug_file, &binary->debug);
}

/* The places where GDB follows a .gnu_debuglink. */
static bool try_debug_link(struct binary *binary)
{
    static const char *const around[][2] = {
        {"", ""}, {"", ".debug/"}, {SYSTEM_DEBUG_DIRECTORY, ""}};
    GElf_Word checksum;
    Elf *loaded = binary->loaded.elf;
    const char *link = loaded ? dwelf_elf_gnu_debuglink(loaded, &checksum) : NULL;
    const char *path = binary->module->path;
    for (size_t i = 0; link && i < COUNT_OF(around) && !binary->debug.elf; i++) {
        AUTO_FREE char *place = string_format(
            "%s%.*s%s%s", around[i][0], (int)(basename(path) - path), path, around[i][1], link);
        try_file(binary, place, is_debug_file, &binary->debug);
    }
    return binary->debug.elf;
}

static void seek_debug_file(struct binary *binary)
{
    binary->debug_sought = true;
    for (size_t i = 0; binary->search && i < binary->search->count; i++)
        if (try_build_id(binary, binary->search->items[i]))
            return;
    binary->debug_is_systems = try_build_id(binary, SYSTEM_DEBUG_DIRECTORY);
    if (!binary->debug_is_systems && !try_debug_link(binary) &&
        !try_search_directories(binary, has_dwarf, &binary->debug))
        try_search_directories(binary, is_debug_file, &binary->debug);
}

Elf *binary_with_section(struct binary *binary, const char *name)
{
    GElf_Shdr header;
    if (elf_section(binary->loaded.elf, name, &header))
        return binary->loaded.elf;
    if (!binary->debug_sought)
        seek_debug_file(binary);
    return elf_section(binary->debug.elf, name, &header) ? binary->debug.elf : NULL;
}

void binary_open(struct binary *binary, const struct module_block *module,
                 const string_vector *search)
{
    size_t size = sizeof *module + strlen(module->path) + 1;
    *binary = (struct binary){.module = memcpy(allocate(1, size), module, size), .search = search};
    if (module->build_id_size > sizeof module->build_id)
        binary->module->build_id_size = sizeof module->build_id;
    elf_version(EV_CURRENT);
    if (try_file(binary, module->path, is_loaded_file, &binary->loaded))
        return;
    binary->rebuilt = access(module->path, R_OK) == 0;
    try_search_directories(binary, is_loaded_file, &binary->loaded);
}

void binary_close(struct binary *binary)
{
    close_file(&binary->loaded);
    close_file(&binary->debug);
    free(binary->module);
}
