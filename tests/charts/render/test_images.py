import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import altair as alt
import pytest
from PIL import Image

from reportgen import charts
from reportgen.workers import CHARTS
from tests.charts.cases import case, usual

NAMES = ["roc", "cost", "confusion", "trend"]


@pytest.fixture(scope="module")
def expected():
    CHARTS.stop()
    return {name: charts.svg(case("usual"), name) for name in NAMES}


@pytest.fixture
def warm(expected):
    charts.warm_up()
    yield
    CHARTS.stop()


def test_the_same_input_gives_the_same_small_svg_whatever_altair_theme_is_on(expected):
    with alt.theme.enable("dark"):
        assert charts.svgs(usual(), map(charts.Request, NAMES)) == list(expected.values())
    assert max(map(len, expected.values())) < 14_000
    assert not any(" id=" in svg for svg in expected.values())


def test_the_renderer_draws_the_same_for_threads_and_nested_batches(warm, expected):
    batch = charts.Batch(case("usual"))
    with ThreadPoolExecutor(4) as pool:
        page = f"<p>{batch.add('cost')}{batch.add('classes')}</p>"
        assert list(pool.map(lambda name: charts.svg(case("usual"), name), NAMES)) == list(expected.values())
        assert batch.fill(page) == f"<p>{expected['cost']}</p>"


def test_charts_are_still_drawn_if_the_second_process_ends(warm, expected):
    marker = (batch := charts.Batch(case("usual"))).add("roc")
    CHARTS.start().popen.kill()
    assert batch.fill(marker) == expected["roc"]


def test_warming_up_is_light_and_safe_in_an_unguarded_script(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import sys\nfrom reportgen import charts\ncharts.warm_up()\n"
        "print(sorted({'polars', 'numpy', 'altair', 'vl_convert'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stdout, run.stderr) == (0, "[]\n", "")


def test_a_png_is_opaque_and_of_the_size_asked_for():
    image = Image.open(BytesIO(charts.png(case("usual"), "cost", scale=2, width=400, height=250)))
    assert image.size == (800, 500)
    assert image.convert("RGBA").getextrema()[3] == (255, 255)
    assert (11, 107, 181) in {colour for _, colour in image.convert("RGB").getcolors(1 << 20)}
