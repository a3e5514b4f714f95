#!/usr/bin/env python3
"""Traces HPC Challenge on 4 ranks with throttling off, exports it both ways, explains its waits,
and checks that the trace has the profile's calls and every message its partner.

Usage: hpcc_trace.py FOLDER [--build]
Runs Debian's hpcc under tau_exec, or with --build one made from its source by tau_cc.sh.
"""

import collections
import csv
import re
import sys
from pathlib import Path

from builds import MPIRUN, PROJECTS, Command, debian_source, environment, shell

EXAMPLE = "/usr/share/doc/hpcc/examples/_hpccinf.txt"
ROW = re.compile(r'^"(.*?) *" (\d+) \d+ \S+ \S+ 0 GROUP=', re.M)


def run(folder: Path, from_source: bool) -> None:
    program, size = "tau_exec hpcc", 1000
    if from_source:
        project = PROJECTS["hpcc"]
        source = debian_source("hpcc", folder / "source")
        shell(project.build.replace("--coverage", ""), source,
              environment(project, "gcc", "source", source))
        program, size = "source/hpcc", 200
    shell(f"sed 's/^1000 /{size} /' {EXAMPLE} >hpccinf.txt && {MPIRUN} -np 4 {program} && "
          "grep -x Success=1 hpccoutf.txt", folder, {"TAU_TRACE": "1", "TAU_THROTTLE": "0"})


def check_counts(folder: Path) -> None:
    counted: collections.Counter[str] = collections.Counter()
    for path in folder.glob("profile.*"):
        for name, calls in ROW.findall(path.read_text()):
            counted[name] += int(calls)
    lines = Command("taut", "trace", "account", "--csv", folder).run().output.splitlines()
    traced = collections.Counter({row["name"].strip(): int(row["count"])
                                  for row in csv.DictReader(lines)})
    if traced != counted:
        sys.exit(f"only in the trace: {traced - counted}\nonly in the profile: {counted - traced}")
    print(f"The trace has the profile's {traced.total():,} calls of {len(traced)} functions.")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir()
    run(folder, "--build" in sys.argv)
    check_counts(folder)
    # Anything on stderr is a doubt: a message without its partner, or clocks that disagree.
    print(shell("taut export --format chrome -o hpcc.json 2>doubts && "
                "taut export --format otf2 -o otf2 2>>doubts && "
                "otf2-print --silent --warnings-as-errors otf2/traces.otf2 2>>doubts && "
                "taut trace waits 2>>doubts && cat doubts && test ! -s doubts", folder, {}))


if __name__ == "__main__":
    main()
