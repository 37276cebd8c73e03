"""Time `reportgen metrics` on Parquet that is too large to hold, beside a bare streaming group_by.

    python -m benchmarks.scale [--rows 50000000 200000000] [--features] [--engines] [--postgres ADDRESS]

Scores are distinct, there are 20 segments, and each figure is for a whole process: the best of a few runs.
`--features` adds harder work on the fewest rows. `--engines` runs DuckDB and a local Spark on those rows, and
`--postgres` a server in which the table `reportgen_benchmark` may be made and dropped. The files take about
2 GB for 200 million rows, under TMPDIR.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.data import predictions
from benchmarks.timing import REPORTGEN, header, line, process

FILE_ROWS = 5_000_000
BASE = ["--actual", "actual", "--score", "score", "--by", "segment"]
BARE = """
import sys, polars as pl
rows = pl.scan_parquet(sys.argv[1:])
rows.group_by("segment", "actual").agg(pl.len(), pl.col("score").mean()).collect(engine="streaming")
"""
SPARK = "--master local[*] --driver-memory 4g --conf spark.ui.enabled=false pyspark-shell"


def write(folder, name, rows, make):
    """Parquet files of so many rows in all. `make` takes a number of rows and the place of the first."""
    paths = []
    for start in range(0, rows, FILE_ROWS):
        paths.append(folder / name / f"{start:012}.parquet")
        make(min(FILE_ROWS, rows - start), start).write_parquet(paths[-1], mkdir=True)
    return paths


def plain(size, start, base_rate=0.15):
    return predictions(size, base_rate=base_rate, seed=start).drop("model")


def rich(size, start):
    random = np.random.default_rng(start + 1)
    return plain(size, start).with_columns(
        other=pl.col("score") * random.uniform(0.7, 1, size),
        weight=random.lognormal(0, 0.5, size),
        value=random.lognormal(4, 1, size).round(2),
        id=np.arange(start, start + size),
    )


def metrics(*arguments, budget=30):
    run = process(REPORTGEN, "metrics", *arguments, "--format", "json", budget=budget, most=3)
    return run, json.loads(run.output)["data"]


def show(name, *arguments):
    run, data = metrics(*arguments, budget=0)
    line(name, f"{run.seconds:.1f}", f"{run.megabytes:,.0f}", f"{data['auc_bound']:.6f}")


def against_bare(files, counts):
    header("Rows", "Bare group_by, s", "reportgen, s", "Ratio", "Peak memory, MB", "Largest AUC bound")
    for rows in counts:
        paths = files[: -(-rows // FILE_ROWS)]
        bare = process(sys.executable, "-c", BARE, *paths, budget=15, most=3)
        run, data = metrics(*paths, *BASE, "--engine", "streaming")
        figures = f"{bare.seconds:.1f}", f"{run.seconds:.1f}", f"{run.seconds / bare.seconds:.1f}"
        line(f"{data['rows_read']:,}", *figures, f"{run.megabytes:,.0f}", f"{data['auc_bound']:.6f}")


def features(folder, rows):
    header(f"Streaming, {rows:,} rows", "Seconds", "Peak memory, MB", "Largest AUC bound")
    base = [*BASE, "--engine", "streaming"]
    write(folder, "rare", rows, lambda size, start: plain(size, start, base_rate=0.0001))
    show("0.01% positives, scores piled near 0", folder / "rare", *base)
    write(folder, "rich", rows, rich)
    show("`--top 1%`", folder / "rich", *base, "--top", "1%")
    paired = ["--score", "other", "--weight", "weight", "--cost", "fp=10,fn=value"]
    show("Two models, weights and a cost on each row", folder / "rich", *base, *paired)
    write(folder, "later", rows, lambda size, start: rich(size, start).select("id", "actual"))
    show("Outcomes joined on `--id`", folder / "rich", *base, "--outcomes", folder / "later", "--id", "id")
    show("`--exact`", folder / "rich", *base, "--exact")


def in_duckdb(folder, files):
    import duckdb

    with duckdb.connect(folder / "scores.duckdb") as connection:
        connection.read_parquet(list(map(str, files))).create("scores")
    show("DuckDB", folder / "scores.duckdb", *BASE)


def in_spark(files):
    os.environ |= {"PYSPARK_SUBMIT_ARGS": SPARK, "SPARK_LOCAL_IP": "127.0.0.1"}
    show("Spark, local", *files, *BASE, "--engine", "spark")


def in_postgres(address, files):
    import psycopg

    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute("CREATE TABLE reportgen_benchmark (actual int2, score float8, segment text)")
        try:
            with connection.cursor().copy("COPY reportgen_benchmark FROM STDIN (FORMAT csv)") as copy:
                for path in files:
                    copy.write(pl.read_parquet(path).write_csv(include_header=False))
            connection.execute("VACUUM ANALYZE reportgen_benchmark")
            show("PostgreSQL", address, "--table", "reportgen_benchmark", *BASE, "--engine", "database")
        finally:
            connection.execute("DROP TABLE reportgen_benchmark")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000_000, 200_000_000])
    parser.add_argument("--features", action="store_true")
    parser.add_argument("--engines", action="store_true")
    parser.add_argument("--postgres", metavar="ADDRESS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, fewest = Path(name), min(options.rows)
        files = write(folder, "plain", max(options.rows), plain)
        against_bare(files, options.rows)
        if options.features:
            features(folder, fewest)
        files = files[: -(-fewest // FILE_ROWS)]
        if options.engines or options.postgres:
            header(f"Engine, {fewest:,} rows", "Seconds", "Peak memory, MB", "Largest AUC bound")
        if options.engines:
            in_duckdb(folder, files)
            in_spark(files)
        if options.postgres:
            in_postgres(options.postgres, files)


if __name__ == "__main__":
    main()
