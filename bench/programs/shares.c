/* Three short functions whose shares of the time are known: each is a chain of dependent
 * multiplications, so its time follows its length. They take 100 ns to 1 us on a 3 GHz processor,
 * and are called 6, 3 and 2 times a round, for 17%, 26% and 57%. */
#include <stdio.h>
#include <stdlib.h>

#define CHAIN(name, length)                                                  \
    static __attribute__((noinline)) unsigned long name(unsigned long value) \
    {                                                                        \
        for (int link = 0; link < (length); link++) {                        \
            value *= value | 1;                                              \
            __asm__ volatile("" : "+r"(value));                              \
        }                                                                    \
        return value;                                                        \
    }

CHAIN(chain_short, 80)
CHAIN(chain_middle, 240)
CHAIN(chain_long, 800)

int main(int argc, char **argv)
{
    unsigned long value = argc;
    for (long round = atol(argv[1]); round > 0; round--) {
        for (int call = 0; call < 6; call++)
            value = chain_short(value);
        for (int call = 0; call < 3; call++)
            value = chain_middle(value);
        value = chain_long(chain_long(value));
    }
    printf("%lu\n", value);
    return 0;
}
