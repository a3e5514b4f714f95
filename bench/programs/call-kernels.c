/* Calls of an almost empty function. The benchmark appends the kernels `siblings` and `deep`, and
 * compiles the whole once for each VARIANT: `plain`, `floor` (with -DFLOOR) and `measured`. */
#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)
#define NAMED(name) JOIN(VARIANT, name)
#define APART __attribute__((noinline))

#ifndef FLOOR
#define READ_COUNTER()
#elif defined __x86_64__
#define READ_COUNTER() __asm__ volatile("rdtsc" ::: "rax", "rdx")
#else
#define READ_COUNTER() __asm__ volatile("mrs x9, cntvct_el0" ::: "x9")
#endif

#define STEP(value)                     \
    READ_COUNTER();                     \
    __asm__ volatile("" : "+r"(value)); \
    READ_COUNTER();                     \
    return (value) + 1

static APART long leaf(long value)
{
    STEP(value);
}

long NAMED(flat)(long calls)
{
    long value = 0;
    while (value < calls)
        value = leaf(value);
    return value;
}
