"""Each engine, really running, as a fixture that evaluates a Polars frame after storing it there."""

import os
import warnings
from itertools import count
from pathlib import Path

import pytest

from reportgen import api
from reportgen.api.keywords import speaks_of_keywords
from reportgen.engines.backends.duckdb import DuckDB
from reportgen.engines.backends.engine import Engine
from reportgen.settings import split_source
from tests.servers import HOST

ENGINES = ["streaming", "duckdb", "postgres", "spark"]
# Spark takes about a second to plan and schedule a query, so unless REPORTGEN_SPARK is "all" it runs only
# the tests that cover most at once.
QUICK = ENGINES if os.environ.get("REPORTGEN_SPARK") == "all" else ENGINES[:-1]


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A driver and two executor processes, all on loopback."""
    with warnings.catch_warnings(), pytest.MonkeyPatch.context() as patch:
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        import pyspark
        import pyspark.testing.utils
        from pyspark.sql import SparkSession

        # A local cluster's workers write under SPARK_HOME, so they get one of their own.
        home = tmp_path_factory.mktemp("spark")
        for folder in ("bin", "jars", "python"):
            (home / folder).symlink_to(Path(pyspark.__file__).parent / folder)
        for name in [name for name in os.environ if name.startswith(("SPARK_", "PYSPARK_"))]:
            patch.delenv(name)
        names = {"HOME": home, "SCALA_VERSION": "2.13", "LOCAL_IP": HOST, "LOCAL_HOSTNAME": HOST}
        for name, value in names.items():
            patch.setenv(f"SPARK_{name}", str(value))
        quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmn256m"
        quick_start += " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
        options = {
            "driver.host": HOST,
            "driver.bindAddress": HOST,
            "driver.extraJavaOptions": quick_start,
            "executor.extraJavaOptions": quick_start,
            "ui.enabled": "false",
            "ui.showConsoleProgress": "false",
            # These three only serve the UI and error messages, at a cost for every query.
            "python.sql.dataFrameDebugging.enabled": "false",
            "sql.ui.explainMode": "simple",
            "sql.maxPlanStringLength": "1000",
            "sql.artifact.isolation.enabled": "false",  # Or executors ask the driver for every class.
            "sql.codegen.cache.maxEntries": "2000",
            "log.level": "OFF",
            "scheduler.minRegisteredResourcesRatio": "1",
            "cores.max": "2",
            "locality.wait": "0",
            "sql.shuffle.partitions": "2",
            "sql.adaptive.enabled": "false",
            "sql.session.timeZone": "Asia/Tokyo",  # Which must change no day.
            "sql.warehouse.dir": str(home / "warehouse"),
        }
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        session = builder.config(
            map={f"spark.{name}": value for name, value in options.items()}
        ).getOrCreate()
    gateway = session.sparkContext._gateway
    yield session
    session.stop()
    gateway.shutdown()
    gateway.proc.stdin.close()  # The driver's process ends with its input.
    gateway.proc.wait(timeout=60)


class Store:
    """Where one engine keeps tables. `settings` are those that name predictions, and outcomes, there."""

    def __init__(self, name, request, folder):
        self.name, self._folder, self._numbers = name, folder, count()
        self.server = request.getfixturevalue(name) if name in ("postgres", "spark") else None

    def _parquet(self, frame):
        path = self._folder / f"{next(self._numbers)}.parquet"
        frame.write_parquet(path, row_group_size=len(frame) // 3 + 1)
        return str(path)

    def settings(self, frame, outcomes=None):
        frames = {"table": frame} | ({} if outcomes is None else {"outcomes_table": outcomes})
        if self.name in ("streaming", "spark"):
            paths = dict(zip(("source", "outcomes"), map(self._parquet, frames.values()), strict=False))
            return paths | {"engine": self.name}
        names = {key: f'odd "table" {next(self._numbers)}' for key in frames}
        if self.name == "postgres":
            for key, rows in frames.items():
                self.server.write(names[key], rows)
            return names | {"source": self.server.address, "engine": "database"}
        import duckdb

        path = self._folder / f"{next(self._numbers)}.duckdb"
        with duckdb.connect(path) as connection:
            for key, rows in frames.items():
                connection.from_arrow(rows.to_arrow()).create('"' + names[key].replace('"', '""') + '"')
        return names | {"source": str(path)}

    def open(self, frame, outcomes=None, filter_columns=(), **settings):
        given = self.settings(frame, outcomes) | settings
        return api.open_dataset(*split_source(given.pop("source"), given), filter_columns)

    @speaks_of_keywords
    def evaluate(self, frame, outcomes=None, **settings):
        dataset = self.open(frame, outcomes, **settings)
        return dataset.evaluate(window=dataset.settings.window_days)


@pytest.fixture(params=ENGINES)
def every_engine(request, tmp_path):
    return Store(request.param, request, tmp_path)


@pytest.fixture(params=QUICK)
def engine(request, tmp_path):
    return Store(request.param, request, tmp_path)


@pytest.fixture
def streaming(request, tmp_path):
    return Store("streaming", request, tmp_path)


@pytest.fixture(autouse=True)
def several_buckets(monkeypatch):
    monkeypatch.setattr("reportgen.engines.backends.streaming.BUCKET", 700)


@pytest.fixture
def binned(monkeypatch):
    """Treat any number of rows as too many to hold."""
    for kind in (Engine, DuckDB):
        monkeypatch.setattr(kind, "most_unbinned", 0)
