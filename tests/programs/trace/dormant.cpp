// Arguments and results in every kind of register, a tail call, an exception and a library.
#include <complex>
#include <cstdarg>
#include <cstdio>
#include <dlfcn.h>
#include <thread>

#define APART __attribute__((noinline))

volatile long sink;

APART double mix(long a, long b, long c, long d, long e, long f, double x, double y)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + x / y;
}

APART double total(int count, ...)
{
    va_list values;
    va_start(values, count);
    double sum = 0;
    while (count--)
        sum += va_arg(values, double);
    va_end(values);
    return sum;
}

APART std::complex<double> turn(std::complex<double> z)
{
    return {-z.imag(), z.real() + sink};
}

APART long double extended(long double x)
{
    return x / 3 + sink;
}

APART void leaf()
{
    sink = 0;
}

APART void tail()
{
    sink = 0;
    leaf();
}

APART void thrower()
{
    if (!sink)
        throw 1;
}

APART void repeat()
{
    for (int i = 0; i < 1000; i++)
        tail();
}

int main(int argc, char **argv)
{
    std::thread other(repeat);
    repeat();
    other.join();
    try {
        thrower();
    } catch (int) {
        leaf();
    }
    long n = argc;
    std::complex<double> z = turn({1.5, 2.0 * argc});
    auto plugged = reinterpret_cast<int (*)(int)>(dlsym(dlopen(argv[1], RTLD_NOW), "plugged"));
    std::printf("%g %g %g %g %Lg %d\n", mix(n, n + 1, n + 2, n + 3, n + 4, n + 5, n, n + 6),
                total(2, 0.5, 1.0 * argc), z.real(), z.imag(), extended(argc), plugged(20));
}
