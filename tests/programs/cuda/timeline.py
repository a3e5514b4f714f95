"""Usage: timeline.py TRACE.json GPU_CALLS ARROWS. Checks the pretended GPU's lanes."""
import json
import sys

events = json.load(open(sys.argv[1]))
calls = []
stacks: dict = {}
for event in events:
    if event["ph"] == "B":
        stacks.setdefault(event["tid"], []).append(event)
    elif event["ph"] == "E":
        begun = stacks[event["tid"]].pop()
        calls.append((event["tid"], begun["ts"], event["ts"], begun["name"]))

on_gpu = [call for call in calls if call[3].startswith("[GPU] ")]
assert len(on_gpu) == int(sys.argv[2]), on_gpu
assert all(end > start for _, start, end, _ in on_gpu), on_gpu
assert any("GPU 0 stream 7" in event.get("args", {}).get("name", "") for event in events)

# The program waited for the GPU, so on one clock its work ends before the wait does.
SLACK = 2
waited = max(end for _, _, end, name in calls if name == "cudaDeviceSynchronize")
assert max(end for _, _, end, _ in on_gpu) <= waited + SLACK

tails = {event["id"]: event for event in events if event["ph"] == "s"}
heads = {event["id"]: event for event in events if event["ph"] == "f"}
assert len(heads) == int(sys.argv[3]) and tails.keys() == heads.keys(), (tails, heads)
for key, head in heads.items():
    tail = tails[key]
    assert tail["ts"] < head["ts"], (tail, head)
    assert any(tid == head["tid"] and start == head["ts"] for tid, start, _, _ in on_gpu), head
    assert any(tid == tail["tid"] and start <= tail["ts"] <= end and name.startswith("cu")
               for tid, start, end, name in calls), tail
