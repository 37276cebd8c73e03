"""Time each input format beside a bare Polars read of the same columns.

    python -m benchmarks.formats [--rows 10000 10000000] [--formats csv parquet]

"Coded" is the bare read with its text cast to Categorical, which any grouping has to pay for. "Read" is
ours: it finds the header, checks every row's fields and reads the columns, with text as codes. "Ready" is
all of loading and selecting: it also settles the labels and splits three stacked models.
Each figure is the best of several runs in one warm process.
"""

import argparse
import gzip
import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import call, header, in_turns, line
from reportgen.settings import load_settings
from reportgen.sources import loading
from reportgen.sources.cleaning.typed_rows import read_rows
from reportgen.sources.columns.layouts import find_roles
from reportgen.sources.formats.opening import open_locations, read_options

COLUMNS = ["model", "segment", "churned", "score"]
EXCEL_ROWS = 1_048_575  # A sheet's limit, less the header.
SLOW = ("json", "sqlite")  # A large file of these is read only once by each step.


def predictions(rows):
    random = np.random.default_rng(0)

    def labels(names, chances=None):
        return pl.Series(names).gather(random.choice(len(names), rows, p=chances))

    return pl.DataFrame(
        {
            "customer": np.arange(rows),
            "model": labels(["logistic", "forest", "boosting"]),
            "segment": labels([f"Region {n}" for n in range(20)]),
            "churned": labels(["No", "Yes"], [0.85, 0.15]),
            "score": random.random(rows),
            "value": random.lognormal(4, 1, rows).round(2),
        }
    )


def write_gzip(frame, path):
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(frame.write_csv().encode())


def write_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE scores ({', '.join(frame.columns)})")
        connection.executemany(
            f"INSERT INTO scores VALUES ({', '.join('?' * frame.width)})", frame.iter_rows()
        )


def read_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        return pl.read_database(f"SELECT {', '.join(COLUMNS)} FROM scores", connection)


def scanning(scan, **options):
    return lambda path: scan(path, **options).select(COLUMNS)


EUROPEAN = {"separator": ";", "decimal_comma": True}

# Each format's file name, how to write it, and the bare read.
FORMATS = {
    "csv": ("a.csv", pl.DataFrame.write_csv, scanning(pl.scan_csv)),
    "csv-quoted": ("q.csv", lambda f, p: f.write_csv(p, quote_style="non_numeric"), scanning(pl.scan_csv)),
    "csv-european": ("e.csv", lambda f, p: f.write_csv(p, **EUROPEAN), scanning(pl.scan_csv, **EUROPEAN)),
    "csv-gzip": ("a.csv.gz", write_gzip, scanning(pl.scan_csv)),
    "parquet": ("a.parquet", pl.DataFrame.write_parquet, scanning(pl.scan_parquet)),
    "arrow": ("a.arrow", pl.DataFrame.write_ipc, scanning(pl.scan_ipc)),
    "json-lines": ("a.jsonl", pl.DataFrame.write_ndjson, scanning(pl.scan_ndjson)),
    "json": ("a.json", pl.DataFrame.write_json, lambda path: pl.read_json(path).select(COLUMNS)),
    "delta": ("delta", pl.DataFrame.write_delta, scanning(pl.scan_delta)),
    "sqlite": ("a.db", write_sqlite, read_sqlite),
    "excel": ("a.xlsx", pl.DataFrame.write_excel, lambda path: pl.read_excel(path, columns=COLUMNS)),
}


def measure(name, frame):
    file, write, read = FORMATS[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file)
        write(frame, path)
        settings = load_settings(source=path, actual="churned", score="score", model="model", by="segment")

        def read_only():
            source = open_locations(settings.source, read_options(settings))
            assert len(read_rows(source, find_roles(source, settings), settings)) == len(frame)

        def ready():
            source = open_locations(settings.source, read_options(settings))
            assert loading.load(source, settings).select().description.rows_used == len(frame)

        def coded():
            return read(path).lazy().cast({pl.String: pl.Categorical}).collect()

        works = (lambda: read(path).lazy().collect(), coded, read_only, ready)
        measures = [partial(call, work, budget=1, most=3) for work in works]
        return [run.seconds for run in in_turns(measures, 1 if name in SLOW and len(frame) > 1e6 else 4)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 10_000_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    options = parser.parse_args()
    header("Format", "Rows", "Bare Polars, s", "Coded", "Read", "Ready")
    for rows in options.rows:
        frame = predictions(rows)
        for name in options.formats:
            part = frame.head(EXCEL_ROWS) if name == "excel" else frame
            bare, *ours = measure(name, part)
            line(name, f"{len(part):,}", f"{bare:.3g}", *(f"{time / bare:.1f}×" for time in ours))


if __name__ == "__main__":
    main()
