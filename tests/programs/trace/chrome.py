"""Checks that a Chrome trace's calls nest and its arrows pair up, and prints what it holds."""

import collections
import json
import sys

stacks = collections.defaultdict(list)
clocks: dict[object, float] = collections.defaultdict(float)
facts: collections.Counter[str] = collections.Counter()
tails, times = {}, []
for event in json.load(open(sys.argv[1])):
    lane, time, phase = (event["pid"], event["tid"]), float(event["ts"]), event["ph"]
    if phase in "BE":
        assert time >= clocks[lane], event
        clocks[lane] = time
        times.append(time)
    if phase == "B":
        stacks[lane].append(event["name"])
        facts[event["name"]] += 1
    elif phase == "E":
        assert stacks[lane].pop() == event["name"], event
    elif phase == "C":
        facts[f"{event['name']} {event['args']['value']}"] += 1
    elif phase == "s":
        tails[event["id"]] = event
    elif phase == "f":
        tail = tails.pop(event["id"])
        assert tail["ts"] <= time, event
        facts[f"{event['name']} {tail['pid']}.{tail['tid']}>{lane[0]}.{lane[1]}"] += 1
    elif event["name"] in ("process_name", "thread_name"):
        facts[event["args"]["name"]] += 1
assert not tails and not any(stacks.values())
facts.update({"from": round(min(times)), "to": round(max(times)),
              "processes": len({pid for pid, _ in stacks})})
print(*(f"{key}={value}" for key, value in facts.items()), sep="\n")
