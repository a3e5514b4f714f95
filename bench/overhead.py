"""What Taut adds to whole programs, as a ratio to the plain build. All are built with -O2.

Times are wall times, finalize included, interleaved. Instructions are callgrind's, on a smaller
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
from pathlib import Path

from harness import (PROGRAMS, ROOT, Command, Table, Word, build, debian_source, have, median,
                     ratio, wall_times, workspace)
from probes import XRAY_FLIGHT_RECORDER, xray_flags

MEGABYTE = 1_000_000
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
                   ["-c", json_file(10)], ["-c", json_file(1)], 1.05, traceable=True)


def particles() -> Program:
    return Program("particles", [ROOT / "examples" / "particles" / "particles.cpp"], ["300"],
                   ["10"], 1.05, cxx=True)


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


def stated_overhead(command: Command) -> float:
    """The seconds that the profile says its probes cost."""
    command.run()
    text = Path("profile.0.0.0").read_text()
    return float(re.findall(r"Overhead \(usec\)</name><value>([^<]+)", text)[0]) / 1e6


def measure_xray(table: Table, program: Program) -> None:
    """Against Clang's plain build."""
    plain = program.build_plain("clang-plain", compiler="clang")
    traced = program.build_plain("xray", *xray_flags(), compiler="clang")
    times = wall_times({"plain": Command(plain, *program.arguments),
                        "traced": Command(traced, *program.arguments, env=XRAY_FLIGHT_RECORDER)}, 3)
    table.add("  LLVM XRay, flight recorder", ratio(times["traced"], times["plain"]), "x plain")


def measure(table: Table, program: Program) -> None:
    with ThreadPoolExecutor() as pool:
        building = pool.submit(program.build_plain, "plain")
        builds = {"defaults": (program.build_timed("timed"), program.target)}
        plain = building.result()
        building = pool.submit(program.build_plain, "gprof", "-pg")
        if program.target > 1.05:
            selected = with_suggested_selection(program, builds["defaults"][0])
            builds["suggested select file"] = (selected, 1.05)
        commands = {"plain": Command(plain, *program.arguments),
                    "gprof": Command(building.result(), *program.arguments)}
    commands |= {name: Command(path, *program.arguments) for name, (path, _) in builds.items()}
    if program.traceable and have("uftrace"):
        commands["uftrace record"] = Command("uftrace", "record", "--no-libcall", "--no-event",
                                             *commands["gprof"].argv, cpus=2)
    times = wall_times(commands)
    for name, (path, target) in builds.items():
        table.add(f"{program.name}, {name}", ratio(times[name], times["plain"]), "x plain",
                  at_most=target)
        table.add("  by the profile's own estimate",
                  1 + stated_overhead(commands[name]) / median(times["plain"]), "x plain")
        if have("valgrind"):
            timed, bare = (Command(binary, *program.small_arguments, env=HOT_IN_VALGRIND)
                           for binary in (path, plain))
            table.add("  instructions", timed.instructions() / bare.instructions(), "x plain")
    for name in sorted(commands.keys() - builds.keys() - {"plain"}):
        table.add(f"  {name}", ratio(times[name], times["plain"]), "x plain")
    if program.traceable and have("clang"):
        measure_xray(table, program)


def main() -> None:
    programs: list[Callable[[], Program]] = [bzip2, particles, jsoncpp, lua]
    with Table("Whole programs") as table:
        for prepare in [each for each in programs if each.__name__ in sys.argv] or programs:
            with workspace():
                measure(table, prepare())


if __name__ == "__main__":
    main()
