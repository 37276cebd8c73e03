"""Many models, many classes, joined outcomes and text files, each beside release 0.1.0 and its target.

    python -m benchmarks.targets [--scale 0.1] [--only models classes joins loading]

The first table times whole `reportgen metrics` commands on Parquet. The second times loading in a warm
process, as `benchmarks.formats` does for "Ready". Its table has a column of customers, which the release
ignores and this version reads to see whether they recur, so each format is also timed without it.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import formats
from benchmarks.data import CLASSES, MODELS, many_classes, predictions, side_by_side
from benchmarks.release import compare, measure, packages_of
from benchmarks.timing import header, line

RELEASE = "5e48df3"
BARE = f"""
import sys, timeit, polars as pl
scan = pl.scan_csv if sys.argv[1].endswith(".csv") else pl.scan_ndjson
work = lambda: scan(sys.argv[1]).select({formats.COLUMNS}).collect()
"""
SETTINGS = """
import sys, timeit
from reportgen.settings import load_settings
settings = load_settings(source=sys.argv[1], actual="churned", score="score", model="model", by="segment")
"""
RELEASED = """
from reportgen import sources
work = lambda: sources.load(None, settings).select()
"""
CHECKOUT = """
from reportgen.sources import loading
from reportgen.sources.formats.opening import open_locations, read_options
work = lambda: loading.load(open_locations(settings.source, read_options(settings)), settings).select()
"""
# The best of up to five runs, in about three seconds.
TIMED = """
times = [timeit.timeit(work, number=1)]
while len(times) < 5 and sum(times) < 3:
    times.append(timeit.timeit(work, number=1))
print(min(times))
"""


def commands(folder, scale, only):
    """Each row's name, target and arguments. Its data is written just before it is timed."""
    path, later, rows = folder / "data.parquet", folder / "later.parquet", int(5_000_000 * scale)
    if "models" in only:
        side_by_side(rows).write_parquet(path)
        scores = [part for name in MODELS for part in ("--score", name)]
        yield f"12 paired models, {rows:,} rows", "1.5×, 0.50", (path, *scores, "--by", "segment")
    if "classes" in only:
        many_classes(rows).write_parquet(path)
        yield f"30 classes, {rows:,} rows", "1.5×, 0.50", (path, "--classes", ",".join(CLASSES))
    if "joins" in only:
        rng, rows = np.random.default_rng(1), 4 * rows
        frame = predictions(rows).drop("model").with_columns(id=rng.permutation(rows))
        frame.drop("actual").write_parquet(path)
        frame.select("id", "actual")[rng.permutation(rows)].write_parquet(later)
        del frame
        flags = ("--score", "score", "--by", "segment", "--outcomes", later, "--id", "id")
        for engine in ("memory", "streaming"):
            yield f"Outcomes joined by id, {rows:,} rows, {engine}", "2×", (path, *flags, "--engine", engine)


def against_release(packages, work, runs):
    header("Work", "Released, s", "Now, s", "Faster by", "In CPU", "Peak MB", "Memory, as a ratio", "Target")
    for name, target, flags in work:
        arguments = ("-m", "reportgen", "metrics", *flags, "--actual", "actual", "--format", "json")
        old, new = compare(packages, arguments, runs)
        aucs = (
            [row["value"] for row in json.loads(run.output)["metrics"] if row["metric"] == "auc"]
            for run in (old, new)
        )
        np.testing.assert_allclose(*aucs, atol=1e-4)
        speeds = (f"{ratio:.1f}×" for ratio in (old.seconds / new.seconds, old.cpu_seconds / new.cpu_seconds))
        memory = f"{old.megabytes:,.0f}, {new.megabytes:,.0f}", f"{new.megabytes / old.megabytes:.2f}"
        line(name, f"{old.seconds:.1f}", f"{new.seconds:.1f}", *speeds, *memory, target)


def against_bare_read(packages, folder, rows):
    def seconds(package, script, path):
        return float(measure(package, ("-c", script + TIMED, path)).output)

    header(f"Loading {rows:,} rows", "Bare read, s", "Released", "Now", "With no customers' column", "Target")
    frame, (released, checkout) = formats.predictions(rows), packages
    for name, target in {"csv": "1.5×", "json-lines": "2×"}.items():
        file, write, _ = formats.FORMATS[name]
        write(frame, path := folder / file)
        bare = seconds(checkout, BARE, path)
        times = [seconds(released, SETTINGS + RELEASED, path), seconds(checkout, SETTINGS + CHECKOUT, path)]
        write(frame.rename({"customer": "position"}), path)
        times.append(seconds(checkout, SETTINGS + CHECKOUT, path))
        line(name, f"{bare:.2f}", *(f"{time / bare:.1f}×" for time in times), target)
        path.unlink()


def main():
    parts = ["models", "classes", "joins", "loading"]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--scale", type=float, default=1, help="the share of the full number of rows")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=1, help="how often to run each command; the best counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        packages = packages_of(RELEASE, folder := Path(name))
        if set(options.only) - {"loading"}:
            against_release(packages, commands(folder, options.scale, options.only), options.runs)
        if "loading" in options.only:
            against_bare_read(packages, folder, int(10_000_000 * options.scale))


if __name__ == "__main__":
    main()
