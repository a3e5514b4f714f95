// 200 functions with inlined library code. The object is linked many times over to make a large
// program, and each copy runs its own functions at start-up.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace
{

volatile unsigned sink;

template <int Number> struct Stage {
    __attribute__((noipa)) static void run()
    {
        std::array<unsigned, 64> cells{};
        for (int round = 0; round < 500; round++) {
            std::iota(cells.begin(), cells.end(), sink + Number);
            std::transform(cells.begin(), cells.end(), cells.begin(),
                           [](unsigned cell) { return cell * cell % (Number + 3); });
            sink = *std::max_element(cells.begin(), cells.end());
        }
    }
};

template <int... Numbers> bool run_all(std::integer_sequence<int, Numbers...>)
{
    for (void (*run)() : {Stage<Numbers>::run...})
        run();
    return true;
}

const bool done = run_all(std::make_integer_sequence<int, 200>());

} // namespace

__attribute__((weak)) int main()
{
    return !done;
}
