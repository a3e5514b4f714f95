"""Compares the call counts in text profiles with gcov's, function by function.

A function is known by its file and line, so that overloads are told apart, and the instances of a
template are added up.
"""

import collections
import functools
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# gcov infers entries from the flow, and gets these wrong; longjmp, exceptions and computed gotos
# are among the causes. Each is checked by the other compiler's gcov.
MISCOUNTED = {"gcc": {"luaD_rawrunprotected", "luaV_execute"},
              "clang": {"auxsetstr", "luaV_finishget",
                        "_ZNK4Json5Value15isConvertibleToENS_9ValueTypeE",
                        "_ZN4Json9OurReader5parseEPKcS2_RNS_5ValueEb"}}
# Loops, and what GCC writes and hooks: initialisers of statics, and implicit members of lambdas.
UNKNOWN_TO_GCOV = re.compile(r"^Loop: |^_GLOBAL__|^__static_init|#\d+\}::(?!operator\()")
STRUCTOR = re.compile(r"(\w+)(<.*>)?::~?\1\b")
ROW = re.compile(r'^"(.*?) *\[\{(.*?)\} \{(\d+), ?\d+\}(?:-\{(\d+), ?\d+\})?\] *" (\d+) ', re.M)


@dataclass(frozen=True)
class Function:
    name: str
    file: str  # the base name
    first_line: int
    last_line: int


@dataclass
class Comparison:
    equal: int = 0
    differing: list[str] = field(default_factory=list)
    untimed: list[str] = field(default_factory=list)


def read_timers(folder: Path) -> collections.Counter[Function]:
    timers: collections.Counter[Function] = collections.Counter()
    for profile in folder.rglob("profile.*.*.*"):
        for name, file, first, last, calls in ROW.findall(profile.read_text()):
            timers[Function(name, Path(file).name, int(first), int(last or first))] += int(calls)
    return timers


def gcc_functions(data: Path) -> Iterator[tuple[str, str, int, int]]:
    listing = subprocess.run(["gcov", "--json-format", "--stdout", data], check=True,
                             capture_output=True).stdout
    for file in json.loads(listing)["files"]:
        for each in file["functions"]:
            yield each["name"], file["file"], each["start_line"], each["execution_count"]


def clang_functions(data: Path) -> Iterator[tuple[str, str, int, int]]:
    subprocess.run(["llvm-cov", "gcov", "-i", data.name], cwd=data.parent, check=True,
                   capture_output=True)
    file = ""
    for line in Path(f"{data}.gcov").read_text().splitlines():
        kind, _, rest = line.partition(":")
        if kind == "file":
            file = rest
        elif kind == "function":
            start, count, name = rest.split(",", 2)
            yield name, file, int(start), int(count)


def read_coverage(folder: Path, compiler: str) -> collections.Counter[Function]:
    functions: collections.Counter[Function] = collections.Counter()
    read = gcc_functions if compiler == "gcc" else clang_functions
    for data in folder.rglob("*.gcda"):
        for name, file, line, calls in read(data):
            if not file.startswith("/usr/") and not Path(file).name.startswith("taut-"):
                functions[Function(name, Path(file).name, line, line)] += calls
    return +functions


def is_made_by_compiler(symbol: str) -> bool:
    """Initialisers of statics, deleting destructors, thunks, and a lambda's conversions."""
    return bool(re.search(r"^_GLOBAL__|__static_init|__cxx_global|__tcf_|D0Ev$|^_ZT|_FUN", symbol))


@functools.cache
def bare_name(timer: Function) -> str:
    name, arguments = timer.name.replace("[abi:cxx11]", ""), 1
    while arguments:
        name, arguments = re.subn(r"(?<=\w)(?<!operator)<[^<>]*>", "", name)
    return "".join(re.findall(r"(\w+)(?:\((?!\*)|$)", name)[:1])


def add_up_instances(timers: collections.Counter[Function]) -> collections.Counter[Function]:
    """Hooks give each instance of a template a timer."""
    first: dict[tuple[str, int, str], Function] = {}
    summed: collections.Counter[Function] = collections.Counter()
    for timer, calls in timers.items():
        name = bare_name(timer) if "<" in timer.name else timer.name
        summed[first.setdefault((timer.file, timer.first_line, name), timer)] += calls
    return summed


def timer_of(function: Function, timers: list[Function]) -> Function | None:
    """C goes by name. For C++ it is the innermost around the line; where a macro has put several
    there, the one whose name is in the symbol."""
    found = [timer for timer in timers if bare_name(timer) == function.name] or [
        timer for timer in timers if timer.first_line <= function.first_line <= timer.last_line]
    # Clang also counts the implicit constructors and destructors of lambdas and local classes.
    if re.match(r"_Z.*[CD][12][EI]", function.name):
        found = [timer for timer in found if STRUCTOR.search(timer.name)]
    # A lambda that is too small to be timed is not the function around it.
    if re.match(r"_ZZ.*(\$_\d+|Ul.*E\d*_)cl[BEI]", function.name):
        found = [timer for timer in found if re.search(r"lambda|operator\(\)", timer.name)]
    # Nor are the small functions that a macro writes on the same line.
    found = [timer for timer in found
             if bare_name(timer) in function.name or re.search("lambda|operator", timer.name)]
    innermost = max((timer.first_line for timer in found), default=0)
    found = [timer for timer in found if timer.first_line == innermost]
    if len(found) > 1:
        found = [timer for timer in found
                 if f"{len(bare_name(timer))}{bare_name(timer)}E" in function.name]
    return found[0] if found else None


def compare(timers: collections.Counter[Function], folder: Path, compiler: str) -> Comparison:
    timers = add_up_instances(collections.Counter({timer: calls for timer, calls in timers.items()
                                                   if not UNKNOWN_TO_GCOV.search(timer.name)}))
    by_file = collections.defaultdict(list)
    for timer in timers:
        by_file[timer.file].append(timer)
    comparison = Comparison()
    expected: collections.Counter[Function] = collections.Counter()
    excused = set()
    for function, calls in read_coverage(folder, compiler).items():
        if is_made_by_compiler(function.name):
            continue
        match = timer_of(function, by_file[function.file])
        if not match:
            comparison.untimed.append(f"{function.file}:{function.first_line} {function.name}")
        elif function.name in MISCOUNTED[compiler]:
            excused.add(match)
        else:
            expected[match] += calls
    for timer in {timer for listed in by_file.values() for timer in listed} - excused:
        if timers[timer] == expected[timer]:
            comparison.equal += 1
        # GCC hooks implicit constructors and destructors too, and its gcov leaves them out.
        elif expected[timer] or compiler != "gcc" or not STRUCTOR.search(timer.name):
            comparison.differing.append(f"{timer.file}:{timer.first_line} {timer.name} has "
                                        f"{timers[timer]} calls, and {expected[timer]} in gcov")
    return comparison
