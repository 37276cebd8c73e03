import pytest

import reportgen
from tests.samples import predictions

FRAME = predictions(300)


@pytest.fixture(scope="module")
def evaluation():
    return reportgen.evaluate(FRAME, actual="y", score="a")


def test_a_pandas_frame_and_a_file_give_the_same_tables(evaluation, tmp_path):
    FRAME.write_parquet(tmp_path / "data.parquet")
    for source in (FRAME.to_pandas(), FRAME.lazy(), tmp_path / "data.parquet"):
        assert reportgen.evaluate(source, actual="y", score="a").metrics.equals(evaluation.metrics)


def test_a_notebook_shows_the_headline(evaluation):
    assert repr(evaluation).split()[2] in evaluation._repr_html_()


def test_render_may_change_the_words_but_not_the_figures(evaluation, tmp_path):
    (path,) = reportgen.render(evaluation, tmp_path / "report.html", title="Spring review")
    assert "Spring review" in path.read_text()
    with pytest.raises(reportgen.InputError, match="evaluate"):
        reportgen.render(evaluation, path, threshold=0.2)


def test_an_unknown_keyword_suggests_the_nearest():
    with pytest.raises(reportgen.InputError, match="Did you mean 'score'"):
        reportgen.evaluate(FRAME, actual="y", scores="a")
