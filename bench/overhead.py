"""What Taut adds to whole programs, as a ratio to the plain build. All are built with -O2.

Times are CPU times, finalize included. Instructions are callgrind's, on a smaller
input, with calls turning hot a hundred times sooner to match.

Usage: overhead.py [bzip2 | particles | jsoncpp | lua]...
"""

import json
import random
import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import (PROGRAMS, ROOT, Command, Table, Word, build, debian_source, have, ratio,
                     times_sharing_a_cpu, wall_times, workspace)
from probes import XRAY_FLIGHT_RECORDER, xray_flags

MEGABYTE = 1_000_000
DEFAULTS, SUGGESTED = "defaults", "suggested select file"
BUDGET = 1.05
# Valgrind makes every call slow, so there any length must count as short.
HOT_IN_VALGRIND = {"TAU_THROTTLE_PERCALL": "1000", "TAU_THROTTLE_NUMCALLS": "1000"}


@dataclass(frozen=True)
class Program:
    name: str
    sources: Sequence[Word]  # with their flags
    arguments: Sequence[Word]
    small_arguments: Sequence[Word]
    target: float
    cxx: bool = False
    options: str = ""
    call_heavy: bool = True  # so it is measured with the suggested select file too
    traceable: bool = False  # it makes few enough calls for uftrace and XRay to keep them all

    def build_timed(self, output: str, options: str = "") -> Path:
        return build(output, *self.sources, compiler="tau_cxx.sh" if self.cxx else "tau_cc.sh",
                     options=f"-optNoRevert {self.options} {options}")

    def build_plain(self, output: str, *flags: Word, compiler: str = "gcc") -> Path:
        return build(output, *self.sources, *flags, compiler="g++" if self.cxx else compiler)


def json_file(megabytes: int) -> Path:
    numbers = random.Random(1)
    items, size = [], 0
    while size < megabytes * MEGABYTE:
        items.append(json.dumps({
            "id": size, "name": f"particle {size}", "tags": ["a", "bc"], "alive": size % 3 == 0,
            "position": [numbers.random() for _ in range(3)],
            "cell": {"x": numbers.randrange(999), "y": numbers.randrange(999)}}))
        size += len(items[-1]) + 2
    path = Path(f"{megabytes}.json").resolve()
    path.write_text("[" + ",\n".join(items) + "]")
    return path


def bzip2() -> Program:
    folder = debian_source("bzip2", "bzip2")
    names = "blocksort huffman crctable randtable compress decompress bzlib bzip2".split()
    return Program("bzip2", ["-w", *(folder / f"{name}.c" for name in names)],
                   ["-c", json_file(10)], ["-c", json_file(1)], BUDGET, traceable=True)


def particles() -> Program:
    return Program("particles", [ROOT / "examples" / "particles" / "particles.cpp"], ["300"],
                   ["10"], BUDGET, cxx=True, call_heavy=False)


def jsoncpp() -> Program:
    folder = debian_source("libjsoncpp", "jsoncpp")
    sources: list[Word] = [f"-I{folder}/include", PROGRAMS / "parse-json.cpp",
                           *sorted(folder.glob("src/lib_json/*.cpp"))]
    return Program("jsoncpp", sources, [json_file(50)], [json_file(1)], 1.6, cxx=True,
                   options="-optHeaderInst")


def lua() -> Program:
    sources = sorted(debian_source("lua5.4", "lua").glob("src/*.c"))
    script = PROGRAMS / "calls.lua"
    return Program("Lua", [*(path for path in sources if path.name != "luac.c"), "-lm"], [script],
                   [script, "small"], 1.6)


def with_suggested_selection(program: Program, timed: Path) -> Path:
    Command(timed, *program.arguments).run()
    Command("taut", "select", "suggest", "-o", "select.tau").run()
    return program.build_timed("selected", "-optTauSelectFile=select.tau")


def stated_overhead(folder: str) -> float:
    """The seconds that the profile says its probes cost."""
    text = Path(folder, "profile.0.0.0").read_text()
    return float(re.findall(r"Overhead \(usec\)</name><value>([^<]+)", text)[0]) / 1e6


def measure_tracers(table: Table, program: Program) -> None:
    """By wall time, since they write from another thread or process. XRay is Clang's."""
    def add(title: str, plain: Word, traced: Command) -> None:
        times = wall_times({"plain": Command(plain, *program.arguments), "traced": traced}, 3)
        table.add(f"  {title}", ratio(times["traced"], times["plain"]), "x plain")

    if have("uftrace"):
        add("uftrace record", "./plain", Command("uftrace", "record", "--no-libcall", "--no-event",
                                                 "./gprof", *program.arguments, cpus=2))
    if have("clang"):
        xray = program.build_plain("xray", *xray_flags(), compiler="clang")
        add("LLVM XRay, flight recorder", program.build_plain("clang-plain", compiler="clang"),
            Command(xray, *program.arguments, env=XRAY_FLIGHT_RECORDER))


def build_all(program: Program) -> dict[str, Path]:
    with ThreadPoolExecutor(1) as pool:
        others = {"plain": pool.submit(program.build_plain, "plain"),
                  "gprof": pool.submit(program.build_plain, "gprof", "-pg")}
        binaries = {DEFAULTS: program.build_timed("timed")}
        binaries |= {name: building.result() for name, building in others.items()}
    if program.call_heavy:
        binaries[SUGGESTED] = with_suggested_selection(program, binaries[DEFAULTS])
    return binaries


def measure(table: Table, program: Program) -> None:
    @cache
    def instructions(name: str) -> int:
        return Command(binaries[name], *program.small_arguments, env=HOT_IN_VALGRIND).instructions()

    binaries = build_all(program)
    times = times_sharing_a_cpu({name: Command(binary, *program.arguments)
                                 for name, binary in binaries.items()})
    for name, target in ((DEFAULTS, program.target), (SUGGESTED, BUDGET)):
        if name not in binaries:
            continue
        table.add(f"{program.name}, {name}", ratio(times[name], times["plain"]), "x plain",
                  at_most=target)
        table.add("  by the profile's own estimate",
                  1 + stated_overhead(name) / times["plain"][-1], "x plain")
        if have("valgrind"):
            table.add("  instructions", instructions(name) / instructions("plain"), "x plain")
    table.add("  gprof", ratio(times["gprof"], times["plain"]), "x plain")
    if program.traceable:
        measure_tracers(table, program)


def main() -> None:
    programs: list[Callable[[], Program]] = [bzip2, particles, jsoncpp, lua]
    with Table("Whole programs") as table:
        for prepare in [each for each in programs if each.__name__ in sys.argv] or programs:
            with workspace():
                measure(table, prepare())


if __name__ == "__main__":
    main()
