/* Wakes the sleds that Clang's -fxray-instrument leaves in a module. A sled has room for
 * `mov $function, %r10d` and a near call or jump, so each module gets a page close to it, which
 * widens that offset to an address and goes on to libtaut. XRay's own runtime is not needed. */
#include "runtime/probes/dormant.h"

#ifdef __x86_64__

#include "runtime/core/modules.h"
#include "runtime/core/trouble.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An entry of the section xray_instr_map. From version 2 on, an address is relative to itself. */
struct sled {
    int64_t address, function;
    uint8_t kind, always, version, padding[13];
};

enum { SLED_ENTRY, SLED_EXIT, SLED_TAIL_CALL, SLED_ENTRY_WITH_ARGUMENTS };
enum { SLED_SIZE = 11, SHORT_JUMP = 0xEB, RETURN = 0xC3, CALL = 0xE8, JUMP = 0xE9 };
enum { NEAR = 1 << 30 };

struct __attribute__((packed)) bridge {
    uint8_t code[16];
    uintptr_t base;
    void (*target)(void);
};

/* movslq %r10d, %r10; add base(%rip), %r10; jmp *target(%rip) */
static struct bridge bridge_to(void (*target)(void), const void *base)
{
    return (struct bridge){{0x4D, 0x63, 0xD2, 0x4C, 0x03, 0x15, 6, 0, 0, 0, 0xFF, 0x25, 8, 0, 0, 0},
                           (uintptr_t)base,
                           target};
}

/* Below the module, since above an executable the heap needs the room. */
static struct bridge *build_bridges(uintptr_t near)
{
    size_t size = getpagesize();
    for (uintptr_t distance = size; distance <= NEAR; distance *= 2) {
        void *wish = (void *)(distance < near ? (near - distance) & -size : 0);
        struct bridge *bridges =
            mmap(wish, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (bridges == MAP_FAILED)
            break;
        bridges[0] = bridge_to(dormant_sled_enter, bridges);
        bridges[1] = bridge_to(dormant_sled_leave, bridges);
        if (labs((intptr_t)bridges - (intptr_t)near) <= NEAR &&
            mprotect(bridges, size, PROT_READ | PROT_EXEC) == 0)
            return bridges;
        munmap(bridges, size);
    }
    return NULL;
}

static uint8_t *sled_field(const struct sled *sled, const int64_t *field)
{
    return (uint8_t *)(*field + (sled->version < 2 ? 0 : (intptr_t)field));
}

static bool is_asleep(const struct dl_phdr_info *module, const struct sled *sled)
{
    const uint8_t *code = sled_field(sled, &sled->address);
    return sled->kind <= SLED_ENTRY_WITH_ARGUMENTS &&
           module_holds(module, (uintptr_t)code, SLED_SIZE) &&
           *code == (sled->kind == SLED_EXIT ? RETURN : SHORT_JUMP);
}

/* Other threads skip the sled until its first two bytes change, which they do at once. */
static void wake_sled(const struct sled *sled, const struct bridge *bridges)
{
    uint8_t *code = sled_field(sled, &sled->address);
    bool leaves = sled->kind == SLED_EXIT || sled->kind == SLED_TAIL_CALL;
    intptr_t function = sled_field(sled, &sled->function) - (const uint8_t *)bridges;
    intptr_t distance = (const uint8_t *)&bridges[leaves] - (code + SLED_SIZE);
    if (function != (int32_t)function || distance != (int32_t)distance)
        return;
    memcpy(code + 2, &function, sizeof(int32_t));
    code[6] = sled->kind == SLED_EXIT ? JUMP : CALL;
    memcpy(code + 7, &distance, sizeof(int32_t));
    __atomic_store_n((uint16_t *)code, 0xBA41, __ATOMIC_RELEASE);
}

static bool protect_code(const struct dl_phdr_info *module, int protection)
{
    bool done = true;
    for (const Elf64_Phdr *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr, page = start & -getpagesize();
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_X | PF_W)) == PF_X)
            done &= mprotect((void *)page, start + part->p_memsz - page, protection) == 0;
    }
    return done;
}

static void wake_sleds(const struct dl_phdr_info *module, const struct sled *sleds, size_t count)
{
    const struct bridge *bridges = NULL;
    const void *judged = NULL;
    bool excluded = false;
    for (const struct sled *sled = sleds; sled < sleds + count; sled++) {
        if (!is_asleep(module, sled))
            continue;
        const void *function = sled_field(sled, &sled->function);
        if (function != judged)
            excluded = dormant_excluded(judged = function);
        if (excluded)
            continue;
        if (!bridges && (!(bridges = build_bridges((uintptr_t)function)) ||
                         !protect_code(module, PROT_READ | PROT_WRITE | PROT_EXEC))) {
            trouble("cannot wake the dormant probes: %m");
            break;
        }
        wake_sled(sled, bridges);
    }
    if (bridges)
        protect_code(module, PROT_READ | PROT_EXEC);
}

static bool read_at(int file, uint64_t offset, void *bytes, size_t size)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool holds_sleds(int file, const Elf64_Shdr *section, const Elf64_Shdr *names)
{
    static const char wanted[] = "xray_instr_map";
    char name[sizeof wanted];
    return section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC &&
           section->sh_size % sizeof(struct sled) == 0 &&
           read_at(file, names->sh_offset + section->sh_name, name, sizeof name) &&
           memcmp(name, wanted, sizeof name) == 0;
}

/* Section headers are not loaded, so they come from the file. Every start pays for each read. */
static void wake_sections(const struct dl_phdr_info *module, int file)
{
    enum { AT_ONCE = 40 };
    Elf64_Ehdr elf;
    Elf64_Shdr names, sections[AT_ONCE];
    if (!read_at(file, 0, &elf, sizeof elf) ||
        !read_at(file, elf.e_shoff + elf.e_shstrndx * sizeof names, &names, sizeof names))
        return;
    for (size_t first = 0; first < elf.e_shnum; first += AT_ONCE) {
        size_t count = elf.e_shnum - first < AT_ONCE ? elf.e_shnum - first : AT_ONCE;
        if (!read_at(file, elf.e_shoff + first * sizeof names, sections, count * sizeof names))
            return;
        for (const Elf64_Shdr *section = sections; section < sections + count; section++) {
            uintptr_t start = module->dlpi_addr + section->sh_addr;
            if (holds_sleds(file, section, &names) && module_holds(module, start, section->sh_size))
                wake_sleds(module, (const struct sled *)start,
                           section->sh_size / sizeof(struct sled));
        }
    }
}

/* The loader's lock, which is held meanwhile, keeps two threads from protecting the same code. */
static int wake_module(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    if (address && !module_holds(module, (uintptr_t)address, 1))
        return false;
    const char *path = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        wake_sections(module, file);
        close(file);
    }
    return address != NULL;
}

/* With NULL, every module. */
void taut_dormant_wake_v1(const void *module)
{
    if (!dormant_awake() || !taut_measuring())
        return;
    struct own_work work;
    taut_own_work_begin(&work);
    dl_iterate_phdr(wake_module, (void *)module);
    taut_own_work_end(&work);
}

/* After the runtime has started. */
__attribute__((constructor(210))) static void wake_loaded_modules(void)
{
    taut_dormant_wake_v1(NULL);
}

#endif
