"""How far the shares of hot functions are from a known split, and from perf on the plain build.

A figure is the largest difference, in points, over the three functions of programs/shares.c.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from harness import PROGRAMS, Command, Table, build, have, workspace

ROUNDS_OF_CALLS = "2000000"
LINKS = {"chain_short": 6 * 80, "chain_middle": 3 * 240, "chain_long": 2 * 800}


def shares(weights: Mapping[str, float]) -> dict[str, float]:
    return {name: 100 * weights[name] / sum(weights[name] for name in LINKS) for name in LINKS}


def by_perf(plain: Path) -> dict[str, float]:
    Command("perf", "record", "-q", "-F", "4000", plain, ROUNDS_OF_CALLS).run()
    report = Command("perf", "report", "--stdio", "--sort", "symbol").run().output
    return shares({name: float(share)
                   for share, name in re.findall(r"([\d.]+)% +\[\.\] (chain_[a-z]+)", report)})


def by_taut(binary: Path) -> dict[str, float]:
    Command(binary, ROUNDS_OF_CALLS).run()
    rows = re.findall(r'(?m)^"[^"]*(chain_[a-z]+)[^"]*" \S+ \S+ (\S+) .*TAUT_ESTIMATED',
                      Path("profile.0.0.0").read_text())
    return shares({name: float(exclusive) for name, exclusive in rows})


def main() -> None:
    source = PROGRAMS / "shares.c"
    with workspace(), Table("Shares of hot functions of 100 ns to 1 us") as table:
        references = {"the known split": shares(LINKS)}
        if have("perf"):
            references["perf"] = by_perf(build("plain", source))
        else:
            table.skip("Against perf", "perf is not installed")
        for kind, options in (("source probes", ""), ("compiler hooks", "-optCompInst")):
            measured = by_taut(build("timed", source, compiler="tau_cc.sh", options=options))
            for name, reference in references.items():
                error = max(abs(measured[function] - reference[function]) for function in LINKS)
                table.add(f"Against {name}, {kind}", error, "points", at_most=3)


if __name__ == "__main__":
    main()
