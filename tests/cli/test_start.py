"""A run loads only what it uses, and its quick exit loses nothing."""

import subprocess
import sys

import pytest

WATCHED = """
import atexit, sys
from reportgen import __main__ as process, cli
def run(start=cli.main):
    atexit.register(lambda: print("Loaded:", *sys.modules, end=""))
    start()
cli.main = run
process.main()
"""
LIBRARIES = ["altair", "babel", "duckdb", "ibis", "jinja2", "narwhals", "vl_convert", "weasyprint"]
FEATURES = ["api.notebook", "charts", "evaluation.pending.estimates", "evaluation.time.following", "jobs"]
FEATURES += [f"sources.formats.{reader}" for reader in ("databases", "excel", "frames", "records")]


@pytest.mark.parametrize(
    ("arguments", "code", "unused"),
    [
        ("--help", 0, ["numpy", "polars", "pydantic"]),
        ("metrics in.csv --format json --gate metric=auc,min=0.9", 3, [f"reportgen.{x}" for x in FEATURES]),
    ],
)
def test_a_run_loads_only_what_it_uses_and_ends_with_its_code(tmp_path, arguments, code, unused):
    rows = "".join(f"{n % 2},{(n * 37 % 100 + n % 2 * 20) / 120}\n" for n in range(300))
    (tmp_path / "in.csv").write_text("y_true,y_prob\n" + rows)
    command = [sys.executable, "-E", "-c", WATCHED, *arguments.split()]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    loaded = set(run.stdout.rpartition("Loaded:")[2].split())
    assert (run.returncode, "typer" in loaded) == (code, True), run.stderr
    assert loaded & {*LIBRARIES, *unused} == set()
