"""What one call costs, against the floor: two bare reads of the cycle counter.

A run times the plain, the floor's and the measured function in turn, in short batches. The figure
is the median run's, with the best beside it: a busy neighbour on the same core slows the probes'
instructions, but hardly the floor.
"""

from pathlib import Path

from harness import PROGRAMS, ROUNDS, Command, Table, build, have, interleave, median, workspace

SIBLINGS = 1000
DEPTH = 100
CALLS_IN_A_BATCH = 20000
PRECISE = {"TAU_THROTTLE": "0", "TAU_CALLPATH": "1", "TAU_CALLPATH_DEPTH": "1000"}
XRAY_FLIGHT_RECORDER = {"XRAY_OPTIONS": "patch_premain=true xray_mode=xray-fdr"}


def many_functions() -> str:
    lines = [f"static APART long sibling_{i}(long value) {{ STEP(value); }}"
             for i in range(SIBLINGS)]
    lines.append("long NAMED(siblings)(long calls) { long value = 0; while (value < calls) {")
    lines += [f"value = sibling_{i}(value);" for i in range(SIBLINGS)]
    lines.append("} return value; }")
    lines.append(f"#define level_{DEPTH - 1} NAMED(flat)")
    lines += [f"static APART long level_{i}(long calls) {{ return level_{i + 1}(calls) + 1; }}"
              for i in range(DEPTH - 2, 0, -1)]
    lines.append("long NAMED(deep)(long calls) { return level_1(calls); }")
    return "\n".join(lines) + "\n"


def kernels(variant: str, *flags: str, compiler: str = "gcc", options: str = "") -> Path:
    Path("kernels.c").write_text((PROGRAMS / "call-kernels.c").read_text() + many_functions())
    return build(f"{variant}.o", "-c", "kernels.c", f"-DVARIANT={variant}", "-fno-ipa-icf"
                 if compiler != "clang" else "-w", *flags, compiler=compiler, options=options)


def program(name: str, *flags: str, compiler: str = "gcc", options: str = "") -> Path:
    kernels("measured", *flags, compiler=compiler, options=options)
    return build(name, "driver.o", "plain.o", "floor.o", "measured.o", "-pthread", *flags,
                 compiler=compiler, options=options)


def over_floor(*argv: str | Path, env: dict[str, str] | None = None, cpus: int = 1) -> float:
    command = Command(*argv, env=env, cpus=cpus)
    return median([command.printed_number() for _ in range(5)])


def instructions(measured: Path, plain: Path, env: dict[str, str]) -> float:
    """What ten more batches add, less what they add to the plain program."""
    def growth(binary: Path) -> int:
        few, many = (Command(binary, "flat", "1", batches, env=env).instructions()
                     for batches in ("1", "11"))
        return many - few
    return (growth(measured) - growth(plain)) / (10 * CALLS_IN_A_BATCH)


def measure_taut(table: Table, plain: Path) -> None:
    Path("select.tau").write_text("BEGIN_EXCLUDE_LIST\nleaf\nEND_EXCLUDE_LIST\n")
    excluded = PRECISE | {"TAU_SELECT_FILE": "select.tau"}
    # Valgrind makes every call slow, so there any length must count as short.
    hot_in_valgrind = {"TAU_THROTTLE_PERCALL": "1000"}
    for kind, options, hot, precise in (("source probe", "", 0.3, 1.3),
                                        ("compiler hook", "-optCompInst", 0.6, 1.6)):
        binary = program("timed", compiler="tau_cc.sh", options=options)
        cases: tuple[tuple[str, str, int, dict[str, str], float], ...] = (
            ("Hot call", "flat", 1, {}, hot),
            ("Excluded at run time", "flat", 1, excluded, hot),
            ("Precise call", "flat", 1, PRECISE, precise),
            (f"  with {SIBLINGS:,} siblings", "siblings", 1, PRECISE, precise),
            (f"  at depth {DEPTH}", "deep", 1, PRECISE, precise),
            ("  on two threads at once", "flat", 2, PRECISE, precise))
        figures = interleave({
            label: Command(binary, setting, str(threads), "101", env=env,
                           cpus=threads).printed_number
            for label, setting, threads, env, _ in cases}, 3 * ROUNDS)
        for label, *_, target in cases:
            table.add(f"{label}, {kind}", median(figures[label]),
                      f"x floor, best {min(figures[label]):.2f}", at_most=target)
        if have("valgrind"):
            table.add(f"Instructions in a hot call, {kind}",
                      instructions(binary, plain, hot_in_valgrind))
            table.add(f"Instructions in a precise call, {kind}",
                      instructions(binary, plain, PRECISE))


def xray_flags() -> list[str]:
    starter = build("starter.o", "-c", PROGRAMS / "xray-start.c")
    return ["-fxray-instrument", "-fxray-instruction-threshold=1", f"-Wl,{starter}"]


def measure_tracers(table: Table, gprof: Path) -> None:
    if have("uftrace"):
        table.add("uftrace record", over_floor("uftrace", "record", "--no-libcall", "--no-event",
                                               gprof, "flat", "1", "31", cpus=2), "x floor")
    else:
        table.skip("uftrace record", "uftrace is not installed")
    if have("clang"):
        xray = program("xray", *xray_flags(), compiler="clang")
        table.add("LLVM XRay, flight recorder",
                  over_floor(xray, "flat", "1", "31", env=XRAY_FLIGHT_RECORDER), "x floor")
    else:
        table.skip("LLVM XRay, flight recorder", "clang is not installed")


def main() -> None:
    with workspace(), Table("The cost of a call") as table:
        build("driver.o", "-c", PROGRAMS / "call-driver.c")
        kernels("plain")
        kernels("floor", "-DFLOOR")
        plain = program("plain")
        floor = float(Command(plain, "flat", "1", "101").run().output.split()[0])
        table.add("The floor", floor, "ns")
        measure_taut(table, plain)
        gprof = program("gprof", "-pg")
        table.add("gprof (counts only)", over_floor(gprof, "flat", "1", "31"), "x floor")
        measure_tracers(table, gprof)


if __name__ == "__main__":
    main()
