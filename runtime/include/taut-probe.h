/* The probes that the instrumentor inserts. This is an ABI, baked into users' objects: a change
 * to it takes new symbol names. A later runtime serves old objects by pointing taut_thread_v1 at
 * an empty table, which sends every call to the two functions.
 *
 *     static struct taut_site site = {0, "int f(void) C [{f.c} {1,1}-{3,1}]", 0, "/src/f.c"};
 *     taut_guard guard __attribute__((cleanup(taut_leave))) = taut_enter(&site);
 *
 * Must compile without a warning from C89 to C++20, and includes nothing. */
#ifndef TAUT_PROBE_H
#define TAUT_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef __UINT64_TYPE__ taut_key;
typedef __UINTPTR_TYPE__ taut_guard; /* zero is a guard that does nothing */

/* A timed place. Sites with equal names are one timer. */
struct taut_site {
    taut_key key; /* zero until the first entry */
    const char *name;
    const char *groups; /* NULL for TAU_USER */
    const char *file;   /* the source's path, for select files and reports; may be NULL */
};

/* The front of a call-tree node. */
struct taut_path {
    taut_key key;   /* the caller's scope plus the site's key; odd until the node is hot */
    taut_key scope; /* what this node adds to its callees' keys */
    taut_key calls;
};

/* The front of a thread's state. */
struct taut_thread {
    struct taut_path *volatile current;
    struct taut_path *volatile *volatile table;
    volatile taut_key mask;
    const volatile taut_key *volatile tick;
    volatile taut_key seen_tick;
};

#define TAUT_API __attribute__((__visibility__("default"), __nothrow__))
#define TAUT_INLINE \
    static __inline__ __attribute__((__always_inline__, __no_instrument_function__, __unused__))

extern __thread struct taut_thread *volatile taut_thread_v1
    __attribute__((__visibility__("default"), __tls_model__("initial-exec")));

TAUT_API taut_guard taut_enter_v1(struct taut_site *taut_site_, struct taut_path *taut_guess_);
TAUT_API void taut_leave_v1(taut_guard taut_guard_);

/* Counts a hot call in place; any other goes to the runtime. */
TAUT_INLINE taut_guard taut_enter(struct taut_site *taut_site_)
{
    struct taut_thread *taut_self_ = taut_thread_v1;
    struct taut_path *taut_caller_ = taut_self_->current;
    taut_key taut_key_ = taut_caller_->scope + taut_site_->key;
    taut_key taut_slot_ = (taut_key_ >> 32) & taut_self_->mask;
    struct taut_path *taut_callee_ = taut_self_->table[taut_slot_];
    if (__builtin_expect(taut_callee_ && taut_callee_->key == taut_key_ &&
                             *taut_self_->tick == taut_self_->seen_tick,
                         1)) {
        taut_callee_->calls++;
        taut_self_->current = taut_callee_;
        return (taut_guard)taut_caller_ + 1;
    }
    return taut_enter_v1(taut_site_, taut_callee_);
}

/* An odd guard is a hot call's, and holds the caller's node. */
TAUT_INLINE void taut_leave(const taut_guard *taut_guard_)
{
    struct taut_thread *taut_self_ = taut_thread_v1;
    if (__builtin_expect((*taut_guard_ & 1) && *taut_self_->tick == taut_self_->seen_tick, 1))
        taut_self_->current = (struct taut_path *)(*taut_guard_ - 1);
    else
        taut_leave_v1(*taut_guard_);
}

#ifdef __cplusplus
}
#endif

#endif
