// A loop nest in a member of a template, with a lambda inlined into it.
#include "burn.h"

namespace grid
{

template <typename Cell> struct Row {
    volatile Cell cells[512];

    template <typename Rule> APART void sweep(int rounds, Rule rule)
    {
        for (int round = 0; round < rounds; round++) {
            cells[0] = round;
            for (int i = 1; i < 512; i++) { // first line of the loop
                Cell left = cells[i - 1];
                cells[i] = rule(left); // last line of the loop
            }
        }
    }
};

} // namespace grid

int main(int argc, char **)
{
    static grid::Row<double> row;
    while (cpu_milliseconds() < 120)
        row.sweep(100 * argc, [](double left) { return 1 / (left + 3); });
}
