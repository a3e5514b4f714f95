#!/usr/bin/python3
"""Gives each export of the stored job to a tool that reads it, and checks the time of one function.

Usage: tests/real/exports.py SPEEDSCOPE_FOLDER

Needs build/bin on the PATH; Debian's python3-pandas, valgrind, chromium and libdevel-nytprof-perl
(for flamegraph.pl); and the folder node_modules/speedscope of `npm install speedscope`.
"""

import base64
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import pandas  # type: ignore

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "bench"))
from browser import chromium  # noqa: E402

JOB = ROOT / "tests/data/job-1.taut"
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
ODD_NAMES = ["operator<=>(A, B)", "</script>", "=1+1", '(1) "x"']


def output(*command):
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert command[0] == "taut" or not done.stderr, done.stderr
    return done.stdout


def export(folder, profile, suffix):
    path = folder / f"out.{suffix}"
    output("taut", "export", "-o", path, profile)
    return path


def by_pandas(folder, profile):
    table = pandas.read_csv(export(folder, profile, "csv"))
    timers = pandas.DataFrame(json.load(open(export(folder, profile, "json")))["timers"])
    from_csv = table[table.kind == "code"].groupby("function").exclusive_TIME.sum()
    from_json = timers[timers.kind == "code"].groupby("function").exclusive_TIME.sum()
    assert sorted(from_csv) == sorted(from_json)
    return from_json.to_dict()


def by_flamegraph(folder, profile):
    picture = ElementTree.fromstring(output("perl", FLAMEGRAPH, export(folder, profile, "folded")))
    titles = (re.fullmatch(r"(.*) \(([\d,]+) samples.*", title.text or "")
              for title in picture.iterfind(".//{*}title"))
    return {title[1]: float(title[2].replace(",", "")) for title in titles if title}


def by_callgrind_annotate(folder, profile):
    listing = output("callgrind_annotate", "--auto=no", "--threshold=100",
                     export(folder, profile, "callgrind"))
    return {name: float(cost.replace(",", "")) / 1000
            for cost, name in re.findall(r"^ *([\d,]+) \(.*?%\) +\S*?:(.*)$", listing, re.M)}


def in_speedscope(tab, folder, profile):
    """The text of its table of functions. The page is opened as speedscope's command does it."""
    encoded = base64.b64encode(export(folder, profile, "speedscope.json").read_bytes()).decode()
    script = folder / "load.js"
    script.write_text(f"speedscope.loadFileFromBase64('out.speedscope.json', '{encoded}')")
    page = Path(sys.argv[1]).resolve() / "dist/release/index.html"
    tab.call("Page.navigate", url="about:blank")
    tab.call("Page.navigate", url=f"{page.as_uri()}#view=sandwich&localProfilePath={script}")
    for _ in range(120):
        time.sleep(1)
        if "Symbol Name" in (text := tab.evaluate("document.body?.innerText ?? ''")):
            return " ".join(text.split())
    raise AssertionError(text)


def main():
    with tempfile.TemporaryDirectory() as name, chromium("--enable-unsafe-swiftshader") as tab:
        folder = Path(name)
        odd = folder / "profile.0.0.0"
        odd.write_text(f"{len(ODD_NAMES)} templated_functions_MULTI_TIME\n# ProfileCalls\n"
                       + "".join(f'"{name}" 1 0 500 500 0 GROUP="A"\n' for name in ODD_NAMES)
                       + "0 aggregates\n")
        solve = by_pandas(folder, JOB)["void solve(void)"]
        for consumer in by_pandas, by_flamegraph, by_callgrind_annotate:
            assert abs(consumer(folder, JOB)["void solve(void)"] - solve) < 1
            found = consumer(folder, odd)
            spelling = str.maketrans("<>", "()") if consumer is by_flamegraph else {}  # its own way
            assert all(found.get(name.translate(spelling)) == 500 for name in ODD_NAMES), found
            print("ok", consumer.__name__)
        text = in_speedscope(tab, folder, JOB)
        assert re.search(rf"{solve / 1e6:.2f}s \(\S+\) void solve", text), text
        text = in_speedscope(tab, folder, odd)
        assert all(name in text for name in ODD_NAMES), text
        print("ok in_speedscope")


main()
