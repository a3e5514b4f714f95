"""How fast a large job's profile is read: `pprof -s` against `wc -w`, in each format."""

import os
import random
from pathlib import Path

from harness import Command, Table, median, ratio, wall_times, workspace

RANKS = 2000
ROWS = 500


def timer_names() -> list[tuple[str, str]]:
    """Half are functions and half are their calls, as with TAU_CALLPATH=1."""
    functions = [f"void solver_step_{i}(double *, int) C [{{kernel_{i % 40}.c}} "
                 f"{{{10 * i},1}}-{{{10 * i + 8},1}}]  " for i in range(ROWS // 2)]
    callers = [".TAU application"] + functions
    rows = [(".TAU application", "TAU_UTILITY")]
    for i, function in enumerate(functions):
        rows += [(function, "TAU_USER"), (f"{callers[i // 4]} => {function}",
                                          "TAU_CALLPATH|TAU_USER")]
    return rows[:ROWS]


def write_job(folder: Path) -> None:
    chance = random.Random(1)
    names = timer_names()
    folder.mkdir()
    for rank in range(RANKS):
        metadata = {"Metric Name": "TIME", "Hostname": f"node{rank // 64}", "pid": 1000 + rank}
        metadata |= {f"TAU_SETTING_{i}": "off" for i in range(60)}
        attributes = "".join(f"<attribute><name>{key}</name><value>{value}</value></attribute>"
                             for key, value in metadata.items())
        lines = [f"{ROWS} templated_functions_MULTI_TIME",
                 f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{attributes}</metadata>"]
        for name, groups in names:
            calls, own, below = (int(10 ** (6 * chance.random())) for _ in range(3))
            lines.append(f'"{name}" {calls} {below // 10} {own} {own + below} 0 GROUP="{groups}" ')
        (folder / f"profile.{rank}.0.0").write_text("\n".join(lines) + "\n0 aggregates\n")


def repeat_job(job: Path, folder: Path, times: int) -> None:
    folder.mkdir()
    for rank in range(times * RANKS):
        os.link(job / f"profile.{rank % RANKS}.0.0", folder / f"profile.{rank}.0.0")


def main() -> None:
    with workspace(), Table(f"Reading {RANKS:,} profiles of {ROWS} rows") as table:
        write_job(Path("job"))
        repeat_job(Path("job"), Path("tenfold"), 10)
        for output, job in ("job.taut", "job"), ("job.xml", "job"), ("job.ppk", "job"), (
                "tenfold.taut", "tenfold"):
            Command("taut", "export", "-o", output, job).run()
        files = sorted(Path("job").iterdir())
        commands = {name: Command("pprof", "-s", name) for name in ("job", "job.taut")}
        for locale in "C", "C.UTF-8":
            commands[locale] = Command("wc", "-w", *files, env={"LC_ALL": locale})
        times = wall_times(commands)
        table.add("pprof -s, text files", 1000 * median(times["job"]), "ms")
        for locale in "C", "C.UTF-8":
            table.add(f"  against wc -w in the locale {locale}", ratio(times["job"], times[locale]),
                      "x", at_most=1)
        table.add("pprof -s, one native file", 1000 * median(times["job.taut"]), "ms")
        table.add("  faster than the text files", ratio(times["job"], times["job.taut"]), "x",
                  at_least=10)
        for name in "job.xml", "job.ppk":
            table.add(f"pprof -s {name}", 1000 * Command("pprof", "-s", name).wall_time(), "ms")
        for name in "job.taut", "job.xml", "job.ppk":
            table.add(f"Size of {name}", Path(name).stat().st_size / RANKS / ROWS, "bytes a row")
        for kind, suffix in ("text files", ""), ("native file", ".taut"):
            sizes = {job: Command("pprof", "-s", job + suffix) for job in ("job", "tenfold")}
            scaled = wall_times(sizes, rounds=3)
            table.add(f"Ten times the ranks, {kind}: time", ratio(scaled["tenfold"], scaled["job"]),
                      "x", at_most=12)
            peaks = {job: command.run().peak_bytes for job, command in sizes.items()}
            table.add("  memory", peaks["tenfold"] / peaks["job"], "x", at_most=12)


if __name__ == "__main__":
    main()
