#include <cstdio>
#include <cstdlib>
#include <new>

static void *volatile kept;

extern "C" __attribute__((noinline)) void many_small()
{
    for (int i = 0; i < 100; i++) {
        kept = std::malloc(1000);
        std::free(kept);
    }
}

extern "C" __attribute__((noinline)) void one_large()
{
    kept = new char[8 << 20];
    delete[] static_cast<char *>(kept);
}

int main(int argc, char **)
{
    many_small();
    one_large();
    try {
        kept = new char[std::size_t(argc) << 62];
    } catch (const std::bad_alloc &) {
        std::puts("refused");
    }
}
