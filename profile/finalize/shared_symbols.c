#include "profile/finalize/shared_symbols.h"

#include "profile/finalize/work.h"

#include <stddef.h>

struct open_module {
    struct module_block *block;
    struct symbols *symbols;
};

struct symbols *shared_symbols(const struct module_block *module, const string_vector *search)
{
    static struct index_map by_identity;
    static VECTOR(struct open_module) modules;
    size_t skipped = offsetof(struct module_block, build_id_size);
    size_t size = offsetof(struct module_block, path) + strlen(module->path) + 1;
    uint64_t identity = hash_bytes((const char *)module + skipped, size - skipped);
    uint32_t index = index_map_intern(&by_identity, identity, modules.count);
    if (index == modules.count) {
        struct module_block *copy = memcpy(allocate(size, 1), module, size);
        vector_push(&modules, {copy, symbols_open(copy, search->count ? search : NULL)});
    }
    return modules.items[index].symbols;
}
