"""What the StarPU adapter adds to a task.

A program submits 200,000 tasks that do nothing to one CPU worker, in batches of 1,000, and prints
the time from the first submission to the last end. It is run plain and under `tau_exec -T
starpu,serial` with default settings, in alternating rounds; the figure is the median of the
rounds' ratios. The worker is a thread on a second core, as in real programs, or else the main
thread itself, which leaves StarPU's work alone: a smaller and much steadier baseline.
"""

import re

from harness import (BUILD, PROGRAMS, ROOT, ROUNDS, Command, Table, build, interleave, median,
                     ratio, workspace)

TASKS = "200000"
CASES = [("Empty task", "0", "thread"), ("Empty task, one thread", "0", "inline"),
         ("Task with one buffer, one thread", "1", "inline")]


def starpu_flags() -> list[str]:
    config = (ROOT / "config.mk").read_text()
    values = re.findall(r"(?m)^(?:STARPU_CFLAGS|STARPU_LIBS|LDFLAGS) :=(.*)", config)
    return " ".join(values).split()


def measure(table: Table, home: str) -> None:
    program = build("tasks", PROGRAMS / "starpu-tasks.c", *starpu_flags())
    env = {"STARPU_HOME": home, "STARPU_SILENT": "1", "STARPU_WORKERS_NOBIND": "1"}
    Command(program, "1", "0", "thread", env=env).run()  # StarPU calibrates on its first run
    for title, buffers, worker in CASES:
        words = [str(program), TASKS, buffers, worker]
        cpus = 2 if worker == "thread" else 1
        plain = Command(*words, env=env, cpus=cpus)
        timed = Command("tau_exec", "-T", "starpu,serial", *words, env=env, cpus=cpus)
        times = interleave({"plain": plain.printed_number, "timed": timed.printed_number},
                           5 * ROUNDS)  # runs differ by a fifth
        table.add(f"{title}: StarPU's own cost", median(times["plain"]), "ns")
        table.add(f"{title}: added", 100 * (ratio(times["timed"], times["plain"]) - 1), "%",
                  at_most=5 if buffers == "0" else None)


def main() -> None:
    with workspace() as folder, Table("StarPU") as table:
        if (BUILD / "lib" / "taut" / "libtaut-starpu.so").exists():
            measure(table, str(folder))
        else:
            table.skip("Empty task", "built without StarPU")


if __name__ == "__main__":
    main()
