#!/usr/bin/env python3
"""Prints a random C++ program, or the call tree that its profile must show.

Usage: tests/random_programs.py source|tree SEED...

Functions call each other, recurse, start threads, and leave by throw and longjmp. The tree comes
from interpreting the same statements here, in the form of `paths` in commands/survival.bash.
"""
import random
import sys
from collections import Counter

FUNCTIONS = 6
FUEL = 5
KINDS = ["call"] * 5 + ["loop", "catch", "catch", "mark", "mark", "throw", "jump", "thread"]

Statement = tuple[str, int, int]  # its kind, a callee, and a fuel level
Program = list[list[Statement]]

PRELUDE = """\
#include <setjmp.h>
#include "scenario.h"
/* The innermost handler. Each way out is taken only if that is of its own kind. */
struct Handler { jmp_buf *mark; bool catches; };
"""
TEMPLATES = {
    "call": "{f}(fuel - 1, handler);",
    "loop": "REPEAT(3) {f}(fuel - 1, handler);",
    "catch": "try {{ {f}(fuel - 1, {{0, true}}); }} catch (int) {{ }}",
    "mark": "{{ jmp_buf mark; if (!setjmp(mark)) {f}(fuel - 1, {{&mark, false}}); }}",
    "throw": "if (handler.catches && fuel <= {level}) throw 1;",
    "jump": "if (handler.mark && fuel <= {level}) longjmp(*handler.mark, 1);",
    "thread": "if (fuel == {level}) join_thread(start_thread({f}_thread, (void *)(fuel - 1L)));",
}


class Escape(Exception):
    pass


def invent(seed: int) -> Program:
    chance = random.Random(seed)
    return [
        [
            (chance.choice(KINDS), chance.randrange(FUNCTIONS), chance.randint(1, FUEL - 1))
            for _ in range(chance.randint(2, 4))
        ]
        for _ in range(FUNCTIONS)
    ]


def name(seed: int, function: int) -> str:
    return f"s{seed}f{function}"


def print_source(seed: int, program: Program) -> None:
    for function in range(FUNCTIONS):
        own = name(seed, function)
        print(f"static void {own}(int fuel, Handler handler);")
        print(f"static void *{own}_thread(void *fuel) {{ {own}((long)fuel, {{}}); return 0; }}")
    for function, statements in enumerate(program):
        print(f"static void {name(seed, function)}(int fuel, Handler handler)\n{{")
        print("    if (!fuel) return;")
        for kind, callee, level in statements:
            print("    " + TEMPLATES[kind].format(f=name(seed, callee), level=level))
        print("}")


def interpret(seed: int, program: Program, calls: Counter[str]) -> None:
    def call(function: int, fuel: int, handler: str, caller: str) -> None:
        path = caller + name(seed, function)
        calls[path] += 1
        for kind, callee, level in program[function] if fuel else []:
            if kind in ("call", "loop"):
                for _ in range(3 if kind == "loop" else 1):
                    call(callee, fuel - 1, handler, path + ">")
            elif kind in ("catch", "mark"):
                try:
                    call(callee, fuel - 1, kind, path + ">")
                except Escape:
                    pass
            elif kind == "thread" and fuel == level:
                body = f"/{name(seed, callee)}_thread"
                calls[body] += 1
                call(callee, fuel - 1, "", body + ">")
            elif (kind, handler) in (("throw", "catch"), ("jump", "mark")) and fuel <= level:
                raise Escape

    call(0, FUEL, "", "/")


def main() -> None:
    programs = {int(seed): invent(int(seed)) for seed in sys.argv[2:]}
    if sys.argv[1] == "source":
        print(PRELUDE)
        for seed, program in programs.items():
            print_source(seed, program)
        starts = "".join(f"    {name(seed, 0)}({FUEL}, {{}});\n" for seed in programs)
        print(f"int main()\n{{\n{starts}}}")
        return
    calls = Counter({"/main": 1})
    for seed, program in programs.items():
        interpret(seed, program, calls)
    for path, count in calls.items():
        print(f"{path}={count}")


if __name__ == "__main__":
    main()
