#include "runtime/sampling/walk.h"

#include "base/home.h"
#include "record/samples.h"
#include "runtime/core/lookup.h"
#include "runtime/sampling/delivery.h"
#include "runtime/sampling/owners.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

static const struct unwinder *unwinder;
static unsigned threads_in_unwinder;
static bool unwinder_stuck; /* a fork copied its lock while another thread held it */

struct cursor {
    uintptr_t registers[REGISTER_COUNT + 1]; /* and BASE_CALLER_SP */
    uint64_t known;                          /* a bit for each */
    uintptr_t address;                       /* inside the instruction that runs in this frame */
    struct owner owner;
    uintptr_t readable_page;
};

bool walk_prepare(void)
{
    unwinder = home_symbol("lib/taut/libtaut-unwind.so", "taut_unwinder");
    if (unwinder && !unwinder->prepare())
        unwinder = NULL;
    return unwinder;
}

void walk_note_fork(void)
{
    unwinder_stuck |= threads_in_unwinder != 0;
}

static void begin(struct cursor *cursor, const ucontext_t *context)
{
#ifdef __x86_64__
    static const uint8_t order[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (int i = 0; i < REGISTER_COUNT; i++)
        cursor->registers[i] = context->uc_mcontext.gregs[order[i]];
    cursor->address = context->uc_mcontext.gregs[REG_RIP];
#else
    for (int i = 0; i < REGISTER_SP; i++)
        cursor->registers[i] = context->uc_mcontext.regs[i];
    cursor->registers[REGISTER_SP] = context->uc_mcontext.sp;
    cursor->address = context->uc_mcontext.pc;
#endif
    cursor->known = (UINT64_C(1) << REGISTER_COUNT) - 1;
    cursor->owner = owner_of(cursor->address);
    cursor->readable_page = UINTPTR_MAX;
}

/* Hand-written assembly often has wrong unwind tables, so the kernel tries each page first: it
 * reads the mask before it finds the request invalid. */
static bool is_readable(struct cursor *cursor, uintptr_t address)
{
    if (address / SMALLEST_PAGE == cursor->readable_page)
        return true;
    if (syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == 0 || errno != EINVAL)
        return false;
    cursor->readable_page = address / SMALLEST_PAGE;
    return true;
}

static bool follow(struct cursor *cursor, struct recipe_rule rule, uintptr_t *value)
{
    if (!(cursor->known >> rule.base & 1))
        return false;
    *value = cursor->registers[rule.base] + rule.offset;
    if (!rule.load)
        return true;
    if (*value % sizeof *value || !is_readable(cursor, *value))
        return false;
    *value = *(const uintptr_t *)*value;
    return true;
}

static struct place place_of(const struct cursor *cursor)
{
    return (struct place){cursor->owner.module, cursor->address - cursor->owner.bias};
}

/* libunwind guards its locks with sigprocmask. */
static struct recipe work_out_recipe(struct walker *walker, const struct cursor *cursor)
{
    __atomic_add_fetch(&threads_in_unwinder, 1, __ATOMIC_SEQ_CST);
    walker->in_unwinder = true;
    sample_nesting_begin();
    struct recipe recipe = unwinder->recipe_at(cursor->address, &cursor->owner.tables);
    sample_nesting_end();
    walker->in_unwinder = false;
    __atomic_sub_fetch(&threads_in_unwinder, 1, __ATOMIC_SEQ_CST);
    return recipe;
}

static struct recipe recipe_for(struct walker *walker, const struct cursor *cursor)
{
    struct place place = place_of(cursor);
    size_t slot =
        ((place.offset + ((uint64_t)place.module << 32)) * HASH_FACTOR >> 40) % REMEMBERED_RECIPES;
    struct remembered_recipe *known = &walker->recipes[slot];
    if (!cursor->owner.tables.end)
        return (struct recipe){.kind = RECIPE_NONE};
    if (known->place.module == place.module && known->place.offset == place.offset)
        return known->recipe;
    if (unwinder_stuck)
        return (struct recipe){.kind = RECIPE_NONE};
    *known = (struct remembered_recipe){place, work_out_recipe(walker, cursor)};
    return known->recipe;
}

enum step { STEP_TAKEN, STEP_AT_END, STEP_LOST };

static enum step step_out(struct walker *walker, struct cursor *cursor)
{
    struct recipe recipe = recipe_for(walker, cursor);
    uintptr_t *registers = cursor->registers;
    uintptr_t address;
    uintptr_t fp = 0;
    if (recipe.kind == RECIPE_OUTERMOST)
        return STEP_AT_END;
    if (recipe.kind == RECIPE_NONE || !follow(cursor, recipe.sp, &registers[BASE_CALLER_SP]))
        return STEP_LOST;
    cursor->known |= UINT64_C(1) << BASE_CALLER_SP;
    /* Only a signal handler's caller may be on another stack. */
    if (!follow(cursor, recipe.pc, &address) ||
        (recipe.kind == RECIPE_CALL && registers[BASE_CALLER_SP] < registers[REGISTER_SP]))
        return STEP_LOST;
    bool has_fp = follow(cursor, recipe.fp, &fp);
    registers[REGISTER_FP] = fp;
    registers[REGISTER_SP] = registers[BASE_CALLER_SP];
    cursor->known = UINT64_C(1) << REGISTER_SP | (uint64_t)has_fp << REGISTER_FP;
#ifdef __aarch64__
    address &= (UINT64_C(1) << 48) - 1; /* without its authentication code */
#endif
    if (!address)
        return STEP_AT_END;
    cursor->address = recipe.kind == RECIPE_CALL ? address - 1 : address;
    if (cursor->address < cursor->owner.start || cursor->address >= cursor->owner.end)
        cursor->owner = owner_of(cursor->address);
    return cursor->owner.module ? STEP_TAKEN : STEP_LOST;
}

static void add(struct walker *walker, struct place place)
{
    walker->places[walker->count++] = place;
}

/* Taut's frames are left out. So are those that only start the thread: libc's, and _start. */
static void add_callers(struct walker *walker, struct cursor *cursor)
{
    size_t worth_keeping = walker->count;
    size_t before_last = worth_keeping;
    enum step step = STEP_TAKEN;
    for (int steps = 0; steps < MOST_PLACES && (step = step_out(walker, cursor)) == STEP_TAKEN;
         steps++) {
        enum module_role role = cursor->owner.role;
        before_last = worth_keeping;
        if (role == ROLE_PROGRAM || role == ROLE_STARTER)
            add(walker, place_of(cursor));
        if (role == ROLE_PROGRAM)
            worth_keeping = walker->count;
    }
    /* A coroutine's stack begins in libc, at an address that nothing called. */
    if (step == STEP_AT_END)
        walker->count = before_last;
    else if (step == STEP_LOST && cursor->owner.role == ROLE_STARTER &&
             worth_keeping + 1 == walker->count)
        walker->count = worth_keeping;
    else
        add(walker, (struct place){0, PLACE_LOST_CALLERS});
}

void walk_stack(struct walker *walker, const ucontext_t *context, bool in_probe)
{
    struct cursor cursor;
    begin(&cursor, context);
    walker->count = 0;
    if (in_probe || cursor.owner.role == ROLE_TAUT) {
        add(walker, (struct place){0, PLACE_OVERHEAD});
        return;
    }
    add(walker, cursor.owner.role == ROLE_VDSO ? (struct place){0, PLACE_VDSO} : place_of(&cursor));
    if (unwinder)
        add_callers(walker, &cursor);
}
