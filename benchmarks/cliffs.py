"""Where time or memory could jump: many segments on an engine, a job's history and outcomes, and --exact.

Each figure is a whole command's. The ratios are from this one run.
"""

import argparse
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.data import predictions
from benchmarks.release import COLUMNS, packages_of
from benchmarks.timing import header, line, process

STREAMING = ("--engine", "streaming")
MONDAY, DAYS = date(2026, 3, 16), 1_095
SORT = "import sys, polars as pl; pl.read_parquet(sys.argv[1], columns=['actual', 'score']).sort('score')"
# The release takes a pass over all the rows for each slice of 3 million. That outweighs its other work only
# from 100 to 300 million rows, by the files' compression. Smaller slices bring that down to the sizes here.
SMALL_SLICES = """
import importlib, runpy
importlib.import_module("reportgen.engines.{}").SLICE_ROWS = 300_000
runpy.run_module("reportgen", run_name="__main__")
"""
_PIECE = 5_000_000


class Bench:
    def __init__(self, folder, commit, scale):
        self.folder, self._scale = folder, scale
        self.released, self.checkout = packages_of(commit, folder)

    def scaled(self, rows):
        return int(rows * self._scale)

    def run(self, package, *arguments, start=("-m", "reportgen")):
        command = ("env", f"PYTHONPATH={package}", sys.executable, "-P", *start, *arguments)
        return process(*command, budget=2, most=3)

    def metrics(self, package, path, *flags, **how):
        return self.run(package, "metrics", path, *COLUMNS, *flags, "--format", "csv", **how)

    def weekly_job(self, package, **keys):
        keys |= {"actual": "actual", "score": "score", "by": "segment", "time": "day"}
        keys |= {"window": "last complete week", "output": "report.json"}
        (job := self.folder / "job.toml").write_text("".join(f"{k} = '{v}'\n" for k, v in keys.items()))
        return self.run(package, "run", job, "--dry-run", "--as-of", MONDAY)

    def write(self, rows, segments):
        (path := self.folder / f"{rows}-{segments}").mkdir(exist_ok=True)
        for seed, start in enumerate(() if any(path.iterdir()) else range(0, rows, _PIECE)):
            piece = predictions(min(_PIECE, rows - start), segments=segments, seed=seed)
            piece.drop("model").write_parquet(path / f"{seed}.parquet", compression="lz4")
        return path


def figures(run):
    return f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.megabytes:,.0f}"


def ratio(small, large):
    return f"{large.seconds / small.seconds:.1f} ({large.cpu_seconds / small.cpu_seconds:.1f} in CPU)"


def segments(bench):
    header("Rows", "Segments", "Run by", "Seconds", "CPU seconds", "Peak MB", "Time a row, as a ratio")
    few, below, above = map(bench.scaled, (4_000_000, 29_000_000, 41_000_000))
    runs = [
        (below, 2_500, "Default", bench.checkout, ()),
        (above, 2_500, "Default", bench.checkout, ()),
        (above, 2_500, "Streaming", bench.checkout, STREAMING),
        (above, 20_000, "Streaming", bench.checkout, STREAMING),
        (few, 2_500, "Streaming", bench.checkout, STREAMING),
        (few, 2_500, "Streaming, released", bench.released, STREAMING),
    ]
    first = None
    for rows, count, name, package, flags in runs:
        run = bench.metrics(package, bench.write(rows, count), "--by", "segment", *flags)
        first = first or run.seconds / rows
        line(f"{rows:,}", f"{count:,}", name, *figures(run), f"{run.seconds / rows / first:.1f}")


def daily(rows, days):
    """So many rows on each of the days before `MONDAY`. A day's rows are the same however many days come."""
    frame = predictions(rows).drop("model")
    for back in range(days, 0, -1):
        scores = frame["score"] * np.random.default_rng(back).uniform(0.99, 1, rows)
        yield MONDAY - timedelta(back), frame.with_columns(scores)


def as_folders(path, days):
    for day, frame in days:
        (folder := path / f"day={day}").mkdir(parents=True)
        frame.write_parquet(folder / "0.parquet", compression="lz4")
    return path


def as_files(path, days):
    for day, frame in days:
        (folder := path / f"year={day.year}" / f"month={day.month}").mkdir(parents=True, exist_ok=True)
        frame.with_columns(day=day).write_parquet(folder / f"{day.day}.parquet", compression="lz4")
    return path


def stacked(days):
    return pl.concat(frame.with_columns(day=day) for day, frame in days)


def as_duckdb(path, days):
    import duckdb

    with duckdb.connect(path := path.with_suffix(".duckdb")) as connection:
        connection.from_arrow(stacked(days).to_arrow()).create("scores")
    return path


def as_sqlite(path, days):
    with closing(sqlite3.connect(path := path.with_suffix(".db"))) as connection, connection:
        connection.execute("CREATE TABLE scores (actual INT, score REAL, segment TEXT, day TEXT)")
        connection.executemany(
            "INSERT INTO scores VALUES (?, ?, ?, ?)", stacked(days).cast({"day": str}).rows()
        )
        connection.execute("CREATE INDEX by_day ON scores (day)")
    return path


def as_postgres(address):
    def write(path, days):
        import psycopg

        with psycopg.connect(address, autocommit=True) as connection:
            connection.execute("DROP TABLE IF EXISTS reportgen_cliffs")
            connection.execute(
                "CREATE TABLE reportgen_cliffs (actual int, score float8, segment text, day date)"
            )
            with connection.cursor().copy("COPY reportgen_cliffs FROM STDIN (FORMAT csv)") as copy:
                copy.write(stacked(days).write_csv(include_header=False))
            connection.execute("CREATE INDEX ON reportgen_cliffs (day); ANALYZE reportgen_cliffs")
        return address

    return write


def history(bench, postgres):
    stores = {
        "Parquet, a folder for each day": (as_folders, 20_000),
        "Parquet, folders for years and months": (as_files, 20_000),
        "DuckDB": (as_duckdb, 4_000),
        "SQLite, with an index": (as_sqlite, 1_000),
    } | ({"PostgreSQL, with an index": (as_postgres(postgres), 2_000)} if postgres else {})
    header(
        "A week's job on", "Rows stored", "The week alone, s", "Three years, s", "Ratio", "Released, ratio"
    )
    for number, (name, (write, rows)) in enumerate(stores.items()):
        runs = []
        for days in (7, DAYS):
            source = write(bench.folder / f"store-{number}-{days}", daily(bench.scaled(rows), days))
            keys = {"source": source} | ({"table": "reportgen_cliffs"} if source == postgres else {})
            runs.append([bench.weekly_job(package, **keys) for package in (bench.checkout, bench.released)])
        seconds = (f"{ours.seconds:.2f}" for ours, _ in runs)
        line(name, f"{bench.scaled(rows) * DAYS:,}", *seconds, *map(ratio, *runs))


def late_outcomes(bench):
    """Each day's predictions have a folder, and so do its outcomes unless those are in one file."""
    rows = bench.scaled(20_000)
    number = pl.int_range(rows) + rows * pl.col("day").cast(pl.Int64)
    kinds = {
        "Numbered cases": (number, True),
        "Numbered cases, outcomes in one file": (number, False),
        "Random text ids, outcomes in one file": (number.hash().cast(pl.String), False),
        "The same customers every day": (pl.int_range(rows), True),
    }
    header("A week's job with outcomes joined", "Rows stored", "The week alone, s", "Three years, s", "Ratio")
    for name, (ids, in_folders) in kinds.items():
        runs = []
        for count in (7, DAYS):
            days = [
                (day, frame.with_columns(day=day).with_columns(id=ids)) for day, frame in daily(rows, count)
            ]
            source = as_folders(bench.folder / "scores", ((d, f.drop("day", "actual")) for d, f in days))
            later = [(day, frame.select("id", "actual")) for day, frame in days]
            if in_folders:
                outcomes = as_folders(bench.folder / "later", later)
            else:
                outcomes = bench.folder / "later" / "all.parquet"
                pl.concat(frame for _, frame in later).write_parquet(outcomes, compression="lz4", mkdir=True)
            runs.append(bench.weekly_job(bench.checkout, source=source, outcomes=outcomes, id="id"))
            for folder in ("scores", "later"):
                shutil.rmtree(bench.folder / folder)
        line(name, f"{rows * DAYS:,}", *(f"{run.seconds:.2f}" for run in runs), ratio(*runs))


def exact(bench):
    sizes = [bench.scaled(rows) for rows in (4_100_000, 41_000_000)]
    paths = [bench.write(rows, 2_500) for rows in sizes]
    header("Work", *(f"{rows:,} rows, s" for rows in sizes), "Ratio", "Peak MB")

    def sliced(package, module):
        start = "-c", SMALL_SLICES.format(module)
        return lambda path: bench.metrics(package, path, *STREAMING, "--exact", start=start)

    works = {
        "A sort in Polars": lambda path: process(sys.executable, "-c", SORT, path, most=1),
        "Streaming with `--exact`": lambda path: bench.metrics(bench.checkout, path, *STREAMING, "--exact"),
        "The same in slices of a tenth the size": sliced(bench.checkout, "reduction.tabulation"),
        "The same, released": sliced(bench.released, "tabulation"),
    }
    for name, work in works.items():
        few, many = map(work, paths)
        times = f"{few.seconds:.1f}", f"{many.seconds:.1f}", ratio(few, many)
        line(name, *times, f"{many.megabytes:,.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="the release to compare with")
    parser.add_argument("--only", choices=["segments", "history", "outcomes", "exact"])
    parser.add_argument("--scale", type=float, default=1, help="the share of the rows to use")
    parser.add_argument("--postgres", help="a database in which to replace the table reportgen_cliffs")
    options = parser.parse_args()
    parts = {"segments": segments, "history": lambda bench: history(bench, options.postgres)}
    parts |= {"outcomes": late_outcomes, "exact": exact}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.commit, options.scale)
        for name in [options.only] if options.only else parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
