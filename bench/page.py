"""The HTML page at its largest sizes: how soon it is usable, and how long its slowest view takes.

A page is usable once it is loaded and its first view is drawn.
"""

import random
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from browser import Tab, chromium
from harness import Command, Table, have, median, workspace

RANKS = 10_000
FUNCTIONS_A_RANK = 200
PATHS = 100_000
FUNCTIONS = 10_000
ROUNDS = 3


def function_name(number: int) -> str:
    return f"void model::step_{number}(double *, int) [{{part{number // 50}.cpp}} {{{number},0}}]"


def row(name: str, exclusive: int, inclusive: int, groups: str = "TAU_USER") -> str:
    return f'"{name}" 10 0 {exclusive} {inclusive} 0 GROUP="{groups}"\n'


def write_profile(path: Path, rows: list[str], events: Iterable[str] = ()) -> None:
    listed = list(events)
    path.write_text(f"{len(rows)} templated_functions_MULTI_TIME\n"
                    "# Name Calls Subrs Excl Incl ProfileCalls #\n"
                    f"{''.join(rows)}0 aggregates\n{len(listed)} userevents\n"
                    f"# eventname numevents max min mean sumsqr\n{''.join(listed)}")


def write_many_ranks(folder: Path) -> None:
    """A grid of ranks that talk to their neighbours, and wait for one of them."""
    names = [function_name(number) for number in range(FUNCTIONS_A_RANK)]
    for rank in range(RANKS):
        pace = 1.5 if rank == 4321 else 1
        times = [int(pace * 1e7 / (i + 1) * (0.9 + random.random() / 5)) for i in range(len(names))]
        wait = 10**8 - sum(times)
        rows = [row(".TAU application", 0, 10**8), row("MPI_Waitall()  ", wait, wait, "MPI"),
                *map(row, names, times, times)]
        events = (f'"Message size sent to node {(rank + step) % RANKS}" 100 800 800 800 6.4e7\n'
                  for step in (-1000, -100, -1, 1, 100, 1000))
        write_profile(folder / f"profile.{rank}.0.0", rows, events)


def write_many_paths(folder: Path) -> None:
    """One thread whose tree has four callees to a call."""
    paths = [".TAU application"]
    rows = [row(paths[0], 0, 0)]
    sums = [0] * FUNCTIONS
    for node in range(1, PATHS):
        function, own = node % FUNCTIONS, int(100 * random.paretovariate(1.2))
        sums[function] += own
        paths.append(f"{paths[(node - 1) // 4]} => {function_name(function)}")
        rows.append(row(paths[node], own, own, "TAU_CALLPATH"))
    rows += [row(function_name(function), own, own) for function, own in enumerate(sums)]
    write_profile(folder / "profile.0.0.0", rows)


def seconds(action: Callable[[str], None], argument: str) -> float:
    start = time.perf_counter()
    action(argument)
    return time.perf_counter() - start


def measure(table: Table, tab: Tab, title: str, write: Callable[[Path], None]) -> None:
    folder = Path(write.__name__)
    folder.mkdir()
    write(folder)
    page = f"{folder}.html"
    table.add(f"{title}: paraprof reads it and writes the page",
              Command("paraprof", "--output", page, folder,
                      env={"DISPLAY": "", "WAYLAND_DISPLAY": ""}).wall_time(), "s")
    table.add(f"{title}: size of the page", Path(page).stat().st_size / 1e6, "MB")
    loads, views = [], []
    for _ in range(ROUNDS):
        loads.append(seconds(tab.open, page))
        views.append(max(seconds(tab.show, view) for view in tab.views()))
        assert not tab.complaints(), tab.complaints()
    table.add(f"{title}: usable after", median(loads), "s", at_most=3)
    table.add(f"{title}: slowest change of view", median(views), "s", at_most=3)


def main() -> None:
    random.seed(1)
    with workspace(), Table("The HTML page") as table:
        if not have("chromium"):
            table.skip("Time until it is usable", "chromium is not installed")
            return
        with chromium() as tab:
            measure(table, tab, f"{RANKS:,} ranks", write_many_ranks)
            measure(table, tab, f"{PATHS:,} call paths", write_many_paths)


if __name__ == "__main__":
    main()
