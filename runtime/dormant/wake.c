/* Linked into each dormant library, whose sleds nothing else would wake if it is loaded late. */
extern void taut_dormant_wake_v1(const void *module) __attribute__((weak, visibility("default")));

__attribute__((constructor(101))) void taut_dormant_library(void)
{
    if (taut_dormant_wake_v1)
        taut_dormant_wake_v1((const void *)taut_dormant_library);
}
