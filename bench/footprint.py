"""Start and exit, memory, and the time to finalize.

The call paths come from levels of ten functions, each of which calls all of the next level.
Memory is the program's peak resident size when main returns, less that of a tiny tree.
"""

from pathlib import Path

from harness import Command, Table, build, interleave, median, ratio, wall_times, workspace

FULL_PATHS = {"TAU_CALLPATH": "1", "TAU_CALLPATH_DEPTH": "100"}
MAIN = """#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    char line[256];
    long kilobytes = 0;
    for (int round = atoi(argv[1]); round > 0; round--) { %s }
    for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
        sscanf(line, "VmHWM: %%ld", &kilobytes);
    printf("%%ld\\n", kilobytes * 1024);
}
"""


def paths_in(levels: int) -> int:
    return int("1" * levels + "0")


def tree_program(levels: int) -> Path:
    text, calls = "", ""
    for level in range(levels):
        names = [f"level_{level}_{i}" for i in range(10)]
        text += "".join(f"void {name}(void) {{ {calls} }}\n" for name in names)
        calls = " ".join(f"{name}();" for name in names)
    Path("tree.c").write_text(text + MAIN % calls)
    return build(f"tree-{levels}", "-O0", "tree.c", compiler="tau_cc.sh")


def measure_start(table: Table) -> None:
    Path("empty.c").write_text("int main(void) { return 0; }\n")
    times = wall_times({
        "plain": Command(build("plain", "empty.c")),
        "source probes": Command(build("source", "empty.c", compiler="tau_cc.sh")),
        "compiler hooks": Command(build("hooks", "empty.c", compiler="tau_cc.sh",
                                        options="-optCompInst"))}, rounds=101)
    table.add("An empty program", 1000 * median(times["plain"]), "ms")
    for kind in ("source probes", "compiler hooks"):
        table.add(f"Start and exit, {kind}", ratio(times[kind], times["plain"]), "x plain",
                  at_most=10)


def peak_bytes(program: Path, rounds: int) -> float:
    return median([Command(program, str(rounds)).printed_number() for _ in range(3)])


def seconds_to_finalize(program: Path) -> float:
    Command(program, "1", env=FULL_PATHS | {"TAUT_FINALIZE": "deferred"}).run()
    return Command("taut", "finalize").cpu_time()


def main() -> None:
    with workspace(), Table("Footprint") as table:
        measure_start(table)
        tiny, small, large = (tree_program(levels) for levels in (1, 4, 5))
        table.add(f"Memory a call path, at {paths_in(5):,} paths",
                  (peak_bytes(large, 1) - peak_bytes(tiny, 1)) / paths_in(5), "bytes", at_most=128)
        table.add("Memory after a run 1,000 times as long",
                  peak_bytes(small, 10000) / peak_bytes(small, 10), "x", at_most=1.05)
        times = interleave({"small": lambda: seconds_to_finalize(small),
                            "large": lambda: seconds_to_finalize(large)}, rounds=5)
        table.add(f"Finalize, {paths_in(4):,} paths", 1000 * median(times["small"]), "ms")
        table.add("Finalize, ten times as many", ratio(times["large"], times["small"]), "x",
                  at_most=12)


if __name__ == "__main__":
    main()
