/* libunwind's local interface is no use in a sampler: it takes the loader's lock, trusts whatever
 * a stack holds, and remembers unloaded code. So its remote interface is given an imaginary
 * thread, whose registers and memory hold symbols, not numbers. What one step makes of those
 * symbols is the recipe. */
#include "runtime/core/unwind-index.h"
#include "runtime/sampling/recipe.h"

#include <libunwind.h>
#include <string.h>

/* Exported for remote unwinders, but declared in no installed header. */
extern int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                              unw_proc_info_t *, int, void *);

/* A symbol stands for a register or a loaded word. It lies above every real address, and so far
 * from the next that any offset can be added to it. */
#define FIRST_SYMBOL (UINT64_C(1) << 62)
enum { SYMBOL_SHIFT = 32, MOST_LOADS = 64 };

struct imaginary_thread {
    uintptr_t address;
    const struct unwind_tables *tables;
    bool has_table;
    unsigned load_count;
    unw_word_t loaded_from[MOST_LOADS]; /* for symbols from REGISTER_COUNT on */
};

static unw_addr_space_t space;

static unw_word_t symbol(unsigned number)
{
    return FIRST_SYMBOL + ((unw_word_t)number << SYMBOL_SHIFT);
}

/* Huge for a word that is not a symbol plus an offset. */
static uint64_t symbol_in(unw_word_t word)
{
    return (word - FIRST_SYMBOL + (UINT64_C(1) << (SYMBOL_SHIFT - 1))) >> SYMBOL_SHIFT;
}

static int read_memory(unw_addr_space_t unused, unw_word_t address, unw_word_t *word, int write,
                       void *argument)
{
    (void)unused;
    struct imaginary_thread *thread = argument;
    if (write)
        return -UNW_EINVAL;
    *word = 0;
    if (symbol_in(address) < REGISTER_COUNT + thread->load_count) {
        unsigned load = 0;
        while (load < thread->load_count && thread->loaded_from[load] != address)
            load++;
        if (load == MOST_LOADS)
            return -UNW_ENOMEM;
        thread->loaded_from[load] = address;
        thread->load_count += load == thread->load_count;
        *word = symbol(REGISTER_COUNT + load);
    } else if (thread->tables->start <= address && address < thread->tables->end) {
        size_t room = thread->tables->end - address;
        memcpy(word, (const void *)address, room < sizeof *word ? room : sizeof *word);
    }
    return 0;
}

static int read_register(unw_addr_space_t unused, unw_regnum_t number, unw_word_t *word, int write,
                         void *argument)
{
    (void)unused;
    const struct imaginary_thread *thread = argument;
    /* The program counter comes right after the general registers. */
    *word = number < REGISTER_COUNT    ? symbol(number)
            : number == REGISTER_COUNT ? thread->address
                                       : 0;
    return write ? -UNW_EREADONLYREG : 0;
}

static int find_procedure(unw_addr_space_t within, unw_word_t address, unw_proc_info_t *found,
                          int with_rules, void *argument)
{
    struct imaginary_thread *thread = argument;
    const struct unwind_index *header = (const void *)thread->tables->header;
    if (!unwind_index_is_usual(header) || address != thread->address)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = address,
        .end_ip = address + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = (uintptr_t)header,
                  .table_data = (uintptr_t)header->table,
                  .table_len = header->count},
    };
    int status =
        UNW_OBJ(dwarf_search_unwind_table)(within, address, &table, found, with_rules, thread);
    thread->has_table = status == 0;
    return status;
}

static void keep_nothing(unw_addr_space_t unused, unw_proc_info_t *found, void *argument)
{
    (void)unused, (void)found, (void)argument;
}

static int no_dynamic_code(unw_addr_space_t unused, unw_word_t *list, void *argument)
{
    (void)unused, (void)list, (void)argument;
    return -UNW_ENOINFO;
}

static struct recipe_rule rule_for(const struct imaginary_thread *thread, unw_word_t word,
                                   unw_word_t caller_sp)
{
    struct recipe_rule rule = {.base = BASE_UNKNOWN};
    uint64_t number = symbol_in(word);
    if (number >= REGISTER_COUNT + thread->load_count)
        return rule;
    if (number >= REGISTER_COUNT && word == symbol(number)) {
        rule.load = true;
        word = thread->loaded_from[number - REGISTER_COUNT];
        number = symbol_in(word);
    }
    if (number == symbol_in(caller_sp)) {
        rule.base = BASE_CALLER_SP;
        rule.offset = (int64_t)(word - caller_sp);
    } else if (number < REGISTER_COUNT) {
        rule.base = number;
        rule.offset = (int64_t)(word - symbol(number));
    }
    return rule;
}

static struct recipe recipe_at(uintptr_t address, const struct unwind_tables *tables)
{
    struct imaginary_thread thread = {.address = address, .tables = tables};
    unw_cursor_t cursor;
    int step = unw_init_remote(&cursor, space, &thread) ? -1 : unw_step(&cursor);
    if (step < 0 || !thread.has_table)
        return (struct recipe){.kind = RECIPE_NONE};
    if (step == 0)
        return (struct recipe){.kind = RECIPE_OUTERMOST};
    unw_word_t sp = 0;
    unw_word_t pc = 0;
    unw_word_t fp = 0;
    unw_get_reg(&cursor, UNW_REG_SP, &sp);
    unw_get_reg(&cursor, UNW_REG_IP, &pc);
    unw_get_reg(&cursor, REGISTER_FP, &fp);
    struct recipe recipe = {RECIPE_CALL, rule_for(&thread, sp, 0), rule_for(&thread, pc, sp),
                            rule_for(&thread, fp, sp)};
    /* Only a signal's frame keeps both the stack pointer and the address in a saved context. */
    if (recipe.sp.load && recipe.pc.load && recipe.pc.base == REGISTER_SP)
        recipe.kind = RECIPE_SIGNAL;
    return recipe;
}

static bool prepare(void)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = keep_nothing,
        .get_dyn_info_list_addr = no_dynamic_code,
        .access_mem = read_memory,
        .access_reg = read_register,
    };
    space = unw_create_addr_space(&accessors, 0);
    return space && unw_set_caching_policy(space, UNW_CACHE_NONE) == 0;
}

__attribute__((visibility("default"))) const struct unwinder taut_unwinder = {prepare, recipe_at};
