"""What the wrappers add to a build: CPU time as a ratio to the plain compiler's.

C is every file of Lua and C++ is one file that uses Boost and Eigen, each compiled at -O2 by a
command of its own; configure is libogg's. The plain compiler and the wrappers take turns, on one
processor. "long" takes the median of five rounds in place of one.

Usage: compiling.py [c | c++ | configure]... [clang] [long]
"""

import sys
from collections.abc import Mapping
from pathlib import Path

from harness import (BUILD, PROGRAMS, Command, Table, Word, debian_source, interleave, ratio,
                     workspace)

CLANG = "clang" in sys.argv
ROUNDS = 5 if "long" in sys.argv else 1
CC, CXX = ("clang", "clang++") if CLANG else ("gcc", "g++")
# GCC is timed with no stub, which costs a little more: the wrapper then looks for MPI.
STUB = {"TAU_MAKEFILE": str(BUILD / "lib" / "Makefile.tau-clang")} if CLANG else {}
MODES = {"source": "-optNoCompInst -optNoRevert", "hooks": "-optCompInst -optNoRevert"}
EIGEN = Path("/usr/include/eigen3")


def compile_times(plain: str, wrapper: str, *arguments: Word) -> dict[str, list[float]]:
    commands = {"plain": Command(plain, "-O2", "-c", *arguments)} | {
        mode: Command(wrapper, "-O2", "-c", *arguments, env=STUB | {"TAU_OPTIONS": options})
        for mode, options in MODES.items()}
    return interleave({name: command.cpu_time for name, command in commands.items()}, ROUNDS)


def add_modes(table: Table, what: str, times: Mapping[str, list[float]], target: float) -> None:
    for mode in MODES:
        table.add(f"{what}, {mode}", ratio(times[mode], times["plain"]), "x plain", at_most=target)


def measure_c(table: Table) -> None:
    """One command a file, as make runs them; the three ways take turns at each file."""
    files = [compile_times(CC, "tau_cc.sh", "-DLUA_USE_LINUX", source)
             for source in sorted(debian_source("lua5.4", "lua").glob("src/*.c"))]
    totals = {name: [sum(times[name][turn] for times in files) for turn in range(ROUNDS)]
              for name in files[0]}
    add_modes(table, f"Lua with {CC} -O2", totals, 1.4)


def measure_cxx(table: Table) -> None:
    if not EIGEN.exists() or not Path("/usr/include/boost").exists():
        table.skip("Boost and Eigen", "they are not installed")
        return
    times = compile_times(CXX, "tau_cxx.sh", f"-I{EIGEN}", PROGRAMS / "heavy.cpp")
    add_modes(table, f"Boost and Eigen with {CXX} -O2", times, 1.7)


def measure_configure(table: Table) -> None:
    folder = debian_source("libogg", "libogg")
    times = interleave({name: Command("./configure", f"CC={name}", env=STUB, cwd=folder).cpu_time
                        for name in (CC, "tau_cc.sh")}, ROUNDS)
    table.add(f"libogg's configure with {CC}", ratio(times["tau_cc.sh"], times[CC]), "x plain",
              at_most=3)


def main() -> None:
    parts = {"c": measure_c, "c++": measure_cxx, "configure": measure_configure}
    with workspace(), Table("Cost of compiling") as table:
        for name in [name for name in parts if name in sys.argv] or parts:
            parts[name](table)


if __name__ == "__main__":
    main()
