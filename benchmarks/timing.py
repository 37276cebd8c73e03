"""Clocks for calls and whole processes, and the tables they are printed in."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))

# A child's peak memory starts from its parent's, so a small process stands in between.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True)
seconds = time.perf_counter() - start
sys.stderr.buffer.write(done.stderr if done.returncode else b"")
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([seconds, peak, done.stdout.decode(), usage.ru_utime + usage.ru_stime]))
sys.exit(done.returncode)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: object
    cpu_seconds: float = float("nan")


def fastest(measure, budget=6, most=7):
    """The fastest of several runs: as many as fit the budget in seconds, and at least one."""
    runs = [measure()]
    while len(runs) < most and sum(run.seconds for run in runs) < budget:
        runs.append(measure())
    return min(runs, key=lambda run: run.seconds)


def in_turns(measures, runs):
    """Each one's fastest run. Taking turns keeps a slow spell of the machine from falling on one alone."""
    turns = [[measure() for measure in measures] for _ in range(runs)]
    return [min(own, key=lambda run: run.seconds) for own in zip(*turns, strict=True)]


def call(work, **limits):
    def measure():
        start = time.perf_counter()
        output = work()
        return Run(time.perf_counter() - start, float("nan"), output)

    return fastest(measure, **limits)


def process(*command, **limits):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
        "DO_NOT_TRACK": "1",
        "NML_DISABLE_USAGE_LOGGING": "1",
    }
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    return fastest(lambda: Run(*json.loads(subprocess.check_output(launch, env=environment))), **limits)


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names):
    print()
    line(*names)
    print("|---" * len(names) + "|")
