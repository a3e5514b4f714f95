/* What the text inserted by the instrumentor expands to. The wrappers force-include this; it is a
 * system header so that none of it warns. A macro's first argument keeps
 * the names of guards apart.
 *
 * A guard is an integer with a cleanup, in C++ too: unlike an object with a destructor it is of
 * literal type, so a lambda that has one can still be evaluated at compile time. */
#ifndef TAUT_SOURCE_H
#define TAUT_SOURCE_H
#pragma GCC system_header

#include "taut-probe.h"

#ifdef __cplusplus
extern "C" {
#endif

/* taut_leave, not inlined. */
TAUT_API void taut_source_leave_v1(const taut_guard *);
/* Names the site at its first entry. The last argument is a function's bare name, its timer's
 * name, and so on, each ending in a NUL; a function that is not among them is not timed. */
TAUT_API taut_guard taut_source_enter_among_v1(struct taut_site *, const char *, const char *);
/* A new timer at each entry, numbered from 1. The site's key is the count. */
TAUT_API taut_guard taut_source_enter_dynamic_v1(struct taut_site *);

#ifdef __cplusplus
}
#endif

/* Clang warns even about a system header's macros. */
#ifdef __clang__
#define TAUT_QUIET_(...)                                                                  \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"") \
        __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define TAUT_QUIET_(...) __VA_ARGS__
#endif

#ifdef __cplusplus
#define TAUT_NULL_ __null
#else
#define TAUT_NULL_ 0
#endif

/* __extension__ allows strings of any length. */
#define TAUT_SITE_(n, name, groups, file) \
    __extension__ static struct taut_site taut_site##n = {0, name, groups, file};
#define TAUT_GUARD_(n, leave) \
    taut_guard taut_guard_##n __attribute__((__cleanup__(leave), __unused__))

/* A function or a loop. */
#define TAUT_TIME(n, name, file)                                                   \
    TAUT_QUIET_(TAUT_SITE_(n, name, TAUT_NULL_, file) TAUT_GUARD_(n, taut_leave) = \
                    taut_enter_v1(&taut_site##n);)

/* The same with groups, and for code into which taut_leave cannot be inlined. */
#define TAUT_CALL(n, name, groups, file)                                                 \
    TAUT_QUIET_(TAUT_SITE_(n, name, groups, file) TAUT_GUARD_(n, taut_source_leave_v1) = \
                    taut_enter_v1(&taut_site##n);)

#define TAUT_DYNAMIC(n, name, groups, file)                                              \
    TAUT_QUIET_(TAUT_SITE_(n, name, groups, file) TAUT_GUARD_(n, taut_source_leave_v1) = \
                    taut_source_enter_dynamic_v1(&taut_site##n);)

/* Text that is the body of several functions: in a macro, or in a file included more than once. */
#define TAUT_AMONG(names, file)                                                            \
    TAUT_QUIET_(TAUT_SITE_(_among, TAUT_NULL_, TAUT_NULL_, file)                           \
                    TAUT_GUARD_(among, taut_source_leave_v1) = taut_source_enter_among_v1( \
                        &taut_site_among, __extension__ __func__, __extension__ names);)

/* Ends a timer before its scope does: as a statement, and as a declaration. */
#define TAUT_END_(n) (taut_source_leave_v1(&taut_guard_##n), taut_guard_##n = 0)
#define TAUT_STOP(n) TAUT_QUIET_(TAUT_END_(n);)
#define TAUT_STOPPED(n) \
    TAUT_QUIET_(taut_guard taut_stopped##n __attribute__((__unused__)) = TAUT_END_(n);)

#if defined __cplusplus && __cplusplus > 201402L
TAUT_INLINE constexpr void taut_leave_lambda(const taut_guard *taut_guard_)
{
    if (!__builtin_is_constant_evaluated())
        taut_leave(taut_guard_);
}

/* From C++17 on any lambda may be evaluated at compile time, where it can have no static. The test
 * is a statement: in an initialiser, GCC 14 and later would answer it once and for all. */
#define TAUT_LAMBDA(n, name, file)                                                               \
    TAUT_QUIET_(TAUT_GUARD_(n, taut_leave_lambda) = 0; if (!__builtin_is_constant_evaluated()) { \
        taut_guard_##n = []() __attribute__((__always_inline__, __no_instrument_function__))     \
        {                                                                                        \
            TAUT_SITE_(n, name, TAUT_NULL_, file)                                                \
            return taut_enter_v1(&taut_site##n);                                                 \
        }                                                                                        \
        ();                                                                                      \
    })
#endif

#if defined __cplusplus && __cplusplus >= 201103L
/* Runs a select file's exit code once the value of a `return` has been computed. */
template <class taut_lambda> struct taut_at_exit {
    taut_lambda &taut_run;
    ~taut_at_exit()
    {
        taut_run();
    }
};
#define TAUT_AT_EXIT(code) TAUT_QUIET_(taut_at_exit<decltype(code)> taut_exit = {code};)
#endif

#endif
