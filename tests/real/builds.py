#!/usr/bin/env python3
"""Builds real projects, unmodified, through the wrappers, and checks that they still work.

A project passes its own tests or, if it has none, prints what its plain build prints. Some are
built with coverage as well, and their call counts are compared with gcov's from the same run. Each
line of the result tells how many files fell back to compiler hooks or were compiled plainly. The
sources come from Debian. All of it takes about an hour, so `make check` leaves it out.
"""

import argparse
import collections
import functools
import itertools
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import call_counts

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from harness import BUILD, Command, debian_source  # noqa: E402

HERE = Path(__file__).resolve().parent
COMPILERS = {"gcc": "g++", "clang": "clang++"}
MODES = {"source": "-optPDTInst", "hooks": "-optCompInst", "all": "-optInstrumentAll"}
CMAKE = "cmake -S . -B out -DCMAKE_BUILD_TYPE=None -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
CTEST = "ctest --test-dir out --output-on-failure"
MPIRUN = ("mpirun --allow-run-as-root --oversubscribe --mca btl self,vader "
          "--mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1")


@dataclass(frozen=True)
class Project:
    """Shell lines, in which $CC and $CXX are the wrappers or, for the plain build, compilers."""
    build: str
    test: str
    sources: str  # for `taut select check`
    prints_result: bool = False
    has_coverage: bool = False
    mpi: bool = False
    select: str = ""


# By Debian's name.
PROJECTS = {
    # GCC inlines the smallest functions before it adds its counters, and gcov then misses them.
    "lua5.4": Project('make linux "CC=$CC -std=gnu99 --coverage -fno-inline"',
                      f"src/lua {HERE}/workout.lua",
                      "src/*.c -- -DLUA_USE_LINUX", prints_result=True, has_coverage=True),
    # Open MPI no longer has two names from MPI-1.
    "hpcc": Project(
        "sed -i 's/MPI_Address/MPI_Get_address/; s/MPI_Type_struct/MPI_Type_create_struct/' "
        "hpl/src/comm/HPL_packL.c && "
        "cp hpl/setup/Make.Linux_PII_CBLAS hpl/Make.linux && make arch=linux MPinc= MPlib= "
        "LAlib=-lblas CC=$CC LINKER=$CC LINKFLAGS=--coverage 'CCNOOPT=$(CCFLAGS)' "
        "'CCFLAGS=$(HPL_DEFS) --coverage'",
        f"sed 's/^1000 /400 /' _hpccinf.txt >hpccinf.txt && {MPIRUN} -np 4 ./hpcc && "
        "grep -x Success=1 hpccoutf.txt && grep -E '_Errors=|_maxErr=|_residual=' hpccoutf.txt",
        "*/*.c hpl/src/*/*.c -- -Iinclude -Ihpl/include -DHPL_CALL_CBLAS $(mpicc -showme:compile)",
        prints_result=True, has_coverage=True, mpi=True, select="ready-made/outer-loops.tau"),
    # One of its tests expects an older nm.
    "jansson": Project(
        "sed -i 's/^nm -D/& --without-symbol-versions/' test/suites/api/check-exports && "
        "autoreconf -i && ./configure CFLAGS=-O1 && make && make check TESTS=",
        "make check", "src/*.c -- -DHAVE_CONFIG_H -I. -Isrc"),
    "libjsoncpp": Project(
        f"CXX=$PLAIN_CXX CXXFLAGS=--coverage {CMAKE} -DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF "
        "'-DCMAKE_CXX_COMPILER_LAUNCHER=taut;wrap' '-DCMAKE_CXX_LINKER_LAUNCHER=taut;wrap' "
        "-DCCACHE_EXECUTABLE=OFF -DBUILD_STATIC_LIBS=OFF -DBUILD_OBJECT_LIBS=OFF && "
        "cmake --build out",
        # gcov adds runs up, but a profile is of one run.
        f"{CTEST} && find . -name '*.gcda' -delete && out/bin/jsoncpp_test", "out",
        has_coverage=True),
    # Debian takes fmt's copy of GoogleTest out; this needs libgmock-dev.
    "fmtlib": Project(
        "mkdir test/gtest && printf '%s\\n' 'add_library(gtest INTERFACE)' "
        "'target_link_libraries(gtest INTERFACE -lgmock -lgtest)' >test/gtest/CMakeLists.txt && "
        f"{CMAKE} -DFMT_DOC=OFF -DCMAKE_CXX_STANDARD=17 && cmake --build out", CTEST, "out"),
}


def shell(script: str, folder: Path, env: dict[str, str]) -> str:
    """Returns all that it printed, which is also added to the folder's log."""
    logged = (f"({script}) >said 2>&1; status=$?; cat said >>log; cat said; tail -40 said >&2; "
              "exit $status")
    return Command("sh", "-c", logged, env=env, cwd=folder, cpus=None).run().output


@functools.cache
def plain_result(name: str, compiler: str, work: Path) -> str:
    project = PROJECTS[name]
    folder = debian_source(name, work / f"{name}-{compiler}-plain")
    env = {"CC": "mpicc" if project.mpi else compiler, "OMPI_CC": compiler}
    shell(project.build, folder, env)
    return shell(project.test, folder, env)


def environment(project: Project, compiler: str, mode: str, folder: Path) -> dict[str, str]:
    stub = "Makefile.tau" + "-clang" * (compiler == "clang") + "-mpi" * project.mpi
    select = f" -optTauSelectFile={HERE.parents[1]}/select-files/{project.select}"
    return {"CC": "tau_cc.sh", "CXX": "tau_cxx.sh", "PLAIN_CXX": COMPILERS[compiler],
            "TAU_MAKEFILE": str(BUILD / "lib" / stub),
            "TAU_OPTIONS": MODES[mode] + select * bool(project.select),
            "PROFILEDIR": str(folder / "profiles")}


def skipped_functions(project: Project, folder: Path, env: dict[str, str]) -> list[str]:
    listing = shell(f"taut select check {os.devnull} {project.sources}", folder, env)
    timed, skipped = map(int, re.findall(r"^Timed: (\d+)\. Skipped: (\d+)", listing, re.M)[0])
    section = "".join(re.findall(r"^Skipped:\n(.*?\n)\n", listing, re.M | re.S))
    reasons = collections.Counter(line.rpartition(": ")[2] for line in section.splitlines())
    return [f"{skipped} of {timed + skipped} functions skipped",
            *(f"  {count} because {reason}" for reason, count in reasons.most_common())]


def check(name: str, compiler: str, mode: str, work: Path, list_skipped: bool) -> bool:
    project = PROJECTS[name]
    folder = debian_source(name, work / f"{name}-{compiler}-{mode}")
    env = environment(project, compiler, mode, folder)
    log = shell(project.build, folder, env)
    remarks = sorted(set(re.findall(r".*(?:falling back|without instrumentation).*", log)))
    remarks.insert(0, f"{len(remarks)} of {len(list(folder.rglob('*.o')))} files fell back")
    result = shell(project.test, folder, env)
    timers = call_counts.read_timers(folder / "profiles")
    faults = [] if timers else ["no profile"]
    if project.prints_result and result != plain_result(name, compiler, work):
        faults.append(f"the plain build does not print:\n{result}")
    if project.select and mode != "hooks":
        loops = sum(timer.name.startswith("Loop: ") for timer in timers)
        remarks.append(f"{loops} loops timed")
        faults += [] if loops else ["no loop is timed"]
    if project.has_coverage:
        comparison = call_counts.compare(timers, folder, compiler)
        remarks.append(f"{comparison.equal} call counts equal gcov's; "
                       f"{len(comparison.untimed)} functions that ran are not timed")
        faults += comparison.differing
        if mode == "all":
            remarks += [f"  not timed: {function}" for function in comparison.untimed]
    if list_skipped and mode != "hooks":
        remarks += skipped_functions(project, folder, env)
    print(f"{'FAIL' if faults else 'ok'} {name} {compiler} {mode}", *remarks, *faults, sep="\n  ",
          flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS))
    parser.add_argument("--compilers", nargs="+", choices=COMPILERS, default=list(COMPILERS))
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["source", "hooks"])
    parser.add_argument("--skipped", action="store_true", help="count the functions left out")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build here, and keep it")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="taut-real-") as scratch:
        work = (args.keep or Path(scratch)).resolve()
        results = [check(name, compiler, mode, work, args.skipped) for name, compiler, mode
                   in itertools.product(args.projects, args.compilers, args.modes)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
