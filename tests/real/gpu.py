#!/usr/bin/env python3
"""Checks the CUDA adapter on a real GPU. Needs nvcc on PATH, and a build with CUPTI.

Kernel counts and bytes must be exact, each kernel must be under the function that launched it, and
kernel times must be within 5% of CUDA's events. It also prints what a launch gains.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("TAUT_BUILD", HERE.parent.parent / "build"))
ROUNDS = 5
LAUNCHERS = {"spin": "time_long_kernels", "empty": "time_launches", "in_graph": "launch_graphs"}


def run(*command, **settings):
    """Returns the output. Anything that Taut says, such as of lost records, is a failure."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("TAU")}
    env["PATH"] = f"{BUILD / 'bin'}:{env['PATH']}"
    done = subprocess.run(command, env=env | settings, capture_output=True, text=True)
    if done.returncode or re.search("(?m)^taut:", done.stderr):
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def profile_lines(pattern):
    """The numbers of each line of the text profiles whose name matches."""
    lines = [line for path in Path().glob("profile.*.*.*") for line in path.read_text().split("\n")]
    found = [re.match(f'"(?:{pattern})" ([^G]*)', line) for line in lines]
    return [[float(number) for number in match[1].split()] for match in found if match]


def check(what, got, wanted, tolerance=0.0):
    good = abs(got - wanted) <= tolerance * wanted
    print(f"{'ok' if good else 'FAILED':6} {what}: {got:.0f}, wanted {wanted:.0f}")
    return good


def check_profile(facts):
    results = []
    for kernel, launcher in LAUNCHERS.items():
        name = rf"\[GPU\] (?:void )?{kernel}[<(][^=]*"
        for what, pattern in ("calls", name), (f"calls in {launcher}", f".*{launcher}.*=> {name}"):
            calls = sum(row[0] for row in profile_lines(pattern))
            results.append(check(f"{kernel}'s {what}", calls, facts[kernel]))
    time = sum(row[3] for row in profile_lines(r"\[GPU\] void spin<[^=]*"))
    results.append(check("spin's microseconds", time, facts["spin_microseconds"], 0.05))
    for event in "Bytes copied from Device to Host", "Bytes set on Device":
        total = sum(row[0] * row[3] for row in profile_lines(event))
        results.append(check(event, total, facts["bytes"]))
    return all(results)


def launch_time(*command):
    return json.loads(run(*command))["launch_microseconds"]


def show_overhead():
    run("nvcc", "-O2", "-arch=native", HERE / "gpu.cu", "-o", "plain")
    rounds = [(launch_time("./plain"), launch_time("tau_exec", "-cupti", "./plain"))
              for _ in range(ROUNDS)]
    plain, timed = (statistics.median(times) for times in zip(*rounds))
    print(f"A launch takes {plain:.2f} us, and gains {timed - plain:.2f} us.")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run("taut", "wrap", "nvcc", "-O2", "-arch=native", HERE / "gpu.cu", "-o", "timed")
        facts = run("tau_exec", "-cupti", "./timed", TAU_CALLPATH="1", TAU_CALLPATH_DEPTH="100")
        good = check_profile(json.loads(facts))
        show_overhead()
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
