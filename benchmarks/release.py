"""This checkout beside a released commit, taking turns in one run, with the same libraries and data."""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.data import SIZES, predictions
from benchmarks.timing import header, in_turns, line, process

ROOT = Path(__file__).parents[1]
COLUMNS = ("--actual", "actual", "--score", "score")
# Prints the seconds that the expression alone takes.
AUC = """
import sys, timeit, polars as pl
from reportgen import metrics
frame = pl.read_parquet(sys.argv[1])
frame = frame.with_columns(pl.col("actual") == 1, pl.col("segment").cast(pl.Categorical))
run = frame.group_by("segment").agg if sys.argv[2] == "grouped" else frame.select
print(min(timeit.repeat(lambda: run(metrics.auc("actual", "score")), number=1, repeat=5)))
"""


def install(source, target):
    """The package as a wheel lays it out, compiled. On PYTHONPATH it comes before any installed one."""
    shutil.copytree(source / "reportgen", target / "reportgen", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(source / "templates", target / "reportgen/templates")
    compileall.compile_dir(target, quiet=1)
    return target


def export(commit, folder):
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def packages_of(commit, folder):
    """The released one, whose source is then in `source`, and this checkout's."""
    return install(export(commit, folder / "source"), folder / "released"), install(ROOT, folder / "checkout")


def workloads(folder, example, sizes):
    """Each row's name and Python's arguments. A row's data is written just before it is timed."""
    command, data = ("-m", "reportgen"), folder / "data.parquet"
    yield "`reportgen --help`", (*command, "--help")
    for kind in ("html", "pdf"):
        yield f"The example to {kind.upper()}", (*command, "render", example, "-o", folder / f"out.{kind}")
    predictions(sizes[-1], segments=60).write_parquet(data)
    yield f"`metrics.auc`, {sizes[-1]:,} rows", ("-c", AUC, data, "whole")
    yield "The same in 60 groups", ("-c", AUC, data, "grouped")
    for rows in sizes:
        predictions(rows, models=3).write_parquet(data)
        stacked = ("--model", "model", "--by", "segment", "--format", "json")
        yield f"`reportgen metrics`, {rows:,} rows", (*command, "metrics", data, *COLUMNS, *stacked)
    for rows in sizes:
        predictions(rows).select("actual", "score").write_parquet(data)
        for kind in ("html", "pdf") if rows == SIZES[0] else ("html",):
            arguments = (*command, "render", data, *COLUMNS, "-o", folder / f"out.{kind}")
            yield f"`reportgen render` to {kind.upper()}, {rows:,} rows", arguments


def measure(package, arguments):
    run = process("env", f"PYTHONPATH={package}", sys.executable, "-P", *arguments, most=1)
    return replace(run, seconds=float(run.output)) if AUC in arguments else run


def compare(packages, arguments, runs):
    return in_turns([partial(measure, package, arguments) for package in packages], runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--most-rows", type=int, default=SIZES[-1], help="leave out larger sizes")
    parser.add_argument("--runs", type=int, default=5, help="how often to run each side; the best counts")
    options = parser.parse_args()
    sizes = [size for size in SIZES if size <= options.most_rows] or SIZES[:1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        packages = packages_of(options.commit, folder)
        header("Work", "Released, s", "Checkout, s", "Time, as a ratio", "Peak memory, as a ratio")
        for work, arguments in workloads(folder, folder / "source/examples/report.toml", sizes):
            old, new = compare(packages, arguments, options.runs)
            ratios = new.seconds / old.seconds, new.megabytes / old.megabytes
            line(work, f"{old.seconds:.3g}", f"{new.seconds:.3g}", *(f"{ratio:.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()
