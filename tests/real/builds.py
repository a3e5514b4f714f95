#!/usr/bin/env python3
"""Builds real projects, unmodified, through the wrappers, and runs their own tests.

Prints how many files fell back to compiler hooks or were compiled plainly. Lua is built with
coverage as well, and its call counts are compared with gcov's from the same run. The sources come
from Debian, and all of it takes about an hour, so `make check` leaves it out.
"""

import argparse
import collections
import itertools
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from harness import BUILD, Command, debian_source, workspace  # noqa: E402

LUA_SCRIPT = """
local words = {}
for i = 1, 20000 do words[i] = string.format("%x", i * 7919 % 10007) end
table.sort(words, function(a, b) return a > b end)
assert(not pcall(error, "thrown"))
local next_word = coroutine.wrap(function() for _, w in ipairs(words) do coroutine.yield(w) end end)
for _ = 1, 100 do next_word() end
assert(load("return " .. #table.concat(words):gsub("%d", ""))() > 0)
"""
CMAKE = "cmake -S . -B out -DCMAKE_BUILD_TYPE=None"
LAUNCHERS = "'-DCMAKE_CXX_COMPILER_LAUNCHER=taut;wrap' '-DCMAKE_CXX_LINKER_LAUNCHER=taut;wrap'"
# By Debian's name: how to build, and how to test.
PROJECTS = {
    "lua5.4": ("make linux 'CC=tau_cc.sh -std=gnu99 --coverage'", 'src/lua -e "$LUA_SCRIPT"'),
    "jansson": ("autoreconf -i && ./configure CC=tau_cc.sh && make && make check TESTS=",
                "make check"),
    "libjsoncpp": (f"CXX=$PLAIN_CXX {CMAKE} {LAUNCHERS} -DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF "
                   "-DBUILD_STATIC_LIBS=OFF -DBUILD_OBJECT_LIBS=OFF && cmake --build out",
                   "ctest --test-dir out --output-on-failure"),
    "fmtlib": (f"CXX=tau_cxx.sh {CMAKE} -DFMT_DOC=OFF && cmake --build out",
               "ctest --test-dir out --output-on-failure"),
}
# gcov infers entries from the flow, which longjmp and computed gotos break. Each of these is
# checked by the other compiler's gcov.
MISCOUNTED = {"gcc": {"luaD_rawrunprotected", "luaV_execute"},
              "clang": {"auxsetstr", "luaV_finishget"}}
COMPILERS = ["gcc", "clang"]
MODES = {"source": "-optPDTInst", "hooks": "-optCompInst", "all": "-optInstrumentAll"}


def gcov_calls(folder: Path, compiler: str) -> collections.Counter[str]:
    tool = ["gcov"] if compiler == "gcc" else ["llvm-cov", "gcov"]
    listing = subprocess.run([*tool, "-b", "-t", *folder.glob("*.gcda")], cwd=folder, check=True,
                             capture_output=True, text=True).stdout
    calls: collections.Counter[str] = collections.Counter()
    for name, count in re.findall(r"^function (\w+) called (\d+)", listing, re.MULTILINE):
        calls[name] += int(count)
    return +calls


def profile_calls(profile: Path) -> collections.Counter[str]:
    calls: collections.Counter[str] = collections.Counter()
    for name, count in re.findall(r'^"(.*?) *\[\{.*" (\d+) ', profile.read_text(), re.MULTILINE):
        calls[re.findall(r"(\w+)(?:\((?!\*)|$)", name)[0]] += int(count)
    return +calls


def compare_with_gcov(source: Path, compiler: str) -> tuple[bool, str]:
    """Small inline functions may be missing from the profile; any other difference is a fault."""
    expected = gcov_calls(source / "src", compiler)
    counted = profile_calls(source / "profiles" / "profile.0.0.0")
    compared = set(counted) - MISCOUNTED[compiler]
    wrong = [name for name in compared if counted[name] != expected[name]]
    return bool(compared) and not wrong, (
        f"{len(compared) - len(wrong)} counts equal gcov's, differing: {wrong}, "
        f"not timed: {sorted(set(expected) - set(counted))}")


def check(project: str, compiler: str, mode: str) -> bool:
    build, test = PROJECTS[project]
    stub = "Makefile.tau-clang" if compiler == "clang" else "Makefile.tau"
    with workspace():
        source = debian_source(project, "source")
        env = {"TAU_MAKEFILE": str(BUILD / "lib" / stub), "TAU_OPTIONS": MODES[mode],
               "PLAIN_CXX": "clang++" if compiler == "clang" else "g++",
               "PROFILEDIR": str(source / "profiles"), "LUA_SCRIPT": LUA_SCRIPT}

        def run(script: str) -> str:
            return Command("sh", "-c", f"({script}) >log 2>&1 || {{ tail -40 log >&2; exit 1; }};"
                           "cat log", env=env, cwd=source, cpus=None).run().output

        log = run(build)
        objects = {path.name for path in source.rglob("*.o")}
        fell_back = set(re.findall(r".*(?:falling back|without instrumentation).*", log))
        run(test)
        holds, remark = any(source.glob("profiles/profile.*")), "tests pass"
        if project == "lua5.4":
            holds, remark = compare_with_gcov(source, compiler)
    print(f"{'ok' if holds else 'FAIL'} {project} {compiler} {mode}: {len(fell_back)} of "
          f"{len(objects)} files fell back; {remark}", *sorted(fell_back), sep="\n  ", flush=True)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS))
    parser.add_argument("--compilers", nargs="+", choices=COMPILERS, default=COMPILERS)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["source", "hooks"])
    args = parser.parse_args()
    cases = itertools.product(args.projects, args.compilers, args.modes)
    results = [check(*case) for case in cases]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
