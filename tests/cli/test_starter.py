import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.cli import main
from reportgen.cli.starter import starter_job
from reportgen.sources.formats.secrets import without_password
from tests.explored import PLANTED, one_blind_spot
from tests.real_tables import cases, cross_validated, monthly, parts
from tests.servers import postgres, postgres_server  # noqa: F401
from tests.sources.helpers import customers


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(text, name="input.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name).resolve()


def init(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["init", *arguments])
    return exit.value.code


def job(path="report.toml"):
    assert not reportgen.evaluate(path).metrics.is_empty()
    return tomllib.loads(Path(path).read_text(encoding="utf-8"))


def test_a_job_in_another_folder_still_finds_the_branding():
    customers().write_csv("scores.csv")
    save('{% extends "brief.html" %}', "ours.html")
    assert init("scores.csv", "--template", "ours.html", "--font", "Arial", "-o", "jobs/a.toml") == 0
    assert (job("jobs/a.toml")["template"], job("jobs/a.toml")["font"]) == ("../ours.html", "Arial")


def test_the_job_file_runs_as_it_stands_with_segments_and_time():
    customers().write_csv("scores.csv")
    assert init("scores.csv", "-o", "jobs/weekly.toml") == 0
    assert job("jobs/weekly.toml") == {
        "source": "../scores.csv",
        "actual": "churned",
        "score": ["score"],
        "by": ["region", "shop", "value:2000,5000,6000,7500"],
        "time": "day",
        "output": ["weekly.html"],
    }


def test_stacked_models_and_their_id_are_suggested():
    one = customers().select("customer", "churned", "score")
    pl.concat(one.with_columns(model=pl.lit(name)) for name in "ab").write_parquet("a.parquet")
    assert init("a.parquet") == 0
    assert {"model": "model", "id": "customer"}.items() <= job().items()


def test_a_confusion_matrix_is_recognised():
    save("actual,predicted,n\nYes,Yes,25\nNo,Yes,1032\nYes,No,36\nNo,No,9428\n")
    assert init("input.csv") == 0
    assert {"predicted": ["predicted"], "count": "n"}.items() <= job().items()


def test_each_model_keeps_its_own_decisions():
    save("actual,Prob_A,Pred_A,Prob_B,Pred_B\n1,.3,1,.6,0\n0,.1,0,.2,0\n1,.4,1,.9,1\n")
    assert init("input.csv") == 0
    assert {"score": ["A=Prob_A", "B=Prob_B"], "predicted": ["A=Pred_A", "B=Pred_B"]}.items() <= job().items()
    found = reportgen.evaluate("report.toml")
    assert [found.whole(model)["recall"] for model in "AB"] == [1, 0.5]


@pytest.mark.parametrize(
    "text",
    [
        "y,logit_0,logit_1\n1,2,3.5\n0,5,4.5\n",
        "y,score_0,score_1\n1,.2,.8\n0,.7,.3\n",
        "true_no,true_yes,prob_no,prob_yes\n0,1,.2,.8\n1,0,.7,.3\n",
        "y,label,score\n1,LABEL_1,.8\n0,LABEL_0,.9\n0,LABEL_0,.6\n",
    ],
)
def test_a_models_several_columns_are_not_rivals_or_segments(text):
    save(text)
    assert init("input.csv") == 0
    assert not {"score", "predicted", "by"} & job().keys()
    found = reportgen.evaluate("report.toml")
    assert [found.whole(model)["auc"] for model in found.models] == [1]


def test_three_numbered_classes_are_classes_and_a_verdict_is_no_segment():
    save("y_true,y_pred,is_correct\n" + "0,0,1\n1,2,0\n2,2,1\n1,1,1\n")
    assert init("input.csv") == 0
    assert (job()["predicted"], job().get("score"), job().get("by")) == (["y_pred"], None, None)


@pytest.mark.parametrize("text", ["1,0.61\n0,0.3\n1,0.2\n", "a.png,cat,dog\nb.png,dog,dog\nc.png,cat,cat\n"])
def test_a_file_with_no_header_is_refused(text, capsys):
    save(text)
    assert init("input.csv") == 2
    assert "looks like data" in " ".join(capsys.readouterr().err.split())


def test_a_score_for_the_other_class_is_not_written_down(capsys):
    save("actual,predicted,prob_malignant\n1,1,.1\n0,0,.8\n1,0,.6\n")
    assert init("input.csv") == 2
    assert "is highest where" in " ".join(capsys.readouterr().err.split())


def test_an_ambiguous_date_is_left_as_a_comment_with_its_cure():
    save("day,y,score\n01/02/2026,1,.9\n03/04/2026,0,.2\n")
    assert init("input.csv") == 0
    assert "time" not in job()
    assert '%m/%d/%Y\n# time = "day"' in Path("report.toml").read_text()


def test_what_the_data_cannot_settle_is_asked_and_flags_are_kept(capsys):
    odd = 'a "b" \\ é\x7f'
    pl.DataFrame({"outcome": ["stay", "leave"], odd: [0.1, 0.8]}).write_csv("a.csv")
    assert init("a.csv") == 2
    assert "--positive" in capsys.readouterr().err
    assert not Path("report.toml").exists()
    assert init("a.csv", "--positive", "leave", "--cost", "fp=1,fn=9", "--top", "10%") == 0
    assert {"positive": "leave", "score": [odd]}.items() <= job().items()


def test_nothing_is_overwritten():
    customers().write_csv("a.csv")
    save("mine", "report.toml")
    assert init("a.csv") == 2
    assert Path("report.toml").read_text() == "mine"


def test_a_password_is_not_written(postgres):  # noqa: F811
    postgres.write("scores", customers())
    assert init(postgres.address.replace("@", f":{postgres.password}@"), "--table", "scores") == 0
    assert job()["source"] == postgres.address
    assert (
        without_password("postgresql://h/db?password=x&sslmode=require")
        == "postgresql://h/db?sslmode=require"
    )


@pytest.mark.parametrize(
    "frame",
    [
        parts(train=cases(300), test=cases(200, 1)),
        cases(500).with_columns(is_train=pl.int_range(500) >= 200),
        cross_validated(200, 2).drop("case"),
        monthly(20, 10, "patient_id").drop("day"),
    ],
)
def test_splits_folds_repeats_and_clusters_are_not_made_segments(frame, tmp_path):
    region = pl.Series("region", np.random.default_rng(0).choice(["East", "West"], len(frame)))
    frame.rename({"y": "churned"}).with_columns(region).write_csv(tmp_path / "p.csv")
    text, notes = starter_job({"source": str(tmp_path / "p.csv")}, job := tmp_path / "job.toml")
    job.write_text(text)
    found = reportgen.evaluate(job)
    assert notes and found.settings.by == ("region",)
    assert found.whole("s")["n"] == pytest.approx(200)


def test_a_job_for_a_list_of_events_names_no_true_class():
    scores = np.linspace(0.01, 0.99, 200)
    pl.DataFrame({"payment": range(200), "risk": scores}).write_csv("payments.csv")
    save("payment\n150\n180\n199\n", "chargebacks.csv")
    given = {"source": "payments.csv", "id": "payment", "outcomes": "chargebacks.csv"}
    text, _ = starter_job(given | {"missing_outcome": "negative"}, Path("report.toml"))
    assert reportgen.evaluate(save(text, "report.toml")).whole("risk")["positives"] == 3


def test_measurements_are_written_with_their_edges_and_codes_are_not():
    step = np.arange(1000)
    rows = {"actual": step % 2, "score": step / 1000, "customer_age": step % 100, "spend": step / 4}
    pl.DataFrame(rows | {"store": step % 50, "weight": 1 + step / 7}).write_csv("scores.csv")
    assert init("scores.csv") == 0
    assert job()["by"] == ["customer_age:20,40,60,80", "spend:50,100,150,200"]


def test_the_columns_worth_exploring_are_listed_but_not_switched_on():
    note = pl.format("call {}", pl.int_range(pl.len()))
    one_blind_spot().with_columns(note=note).rename({"s": "score"}).write_csv("scores.csv")
    assert init("scores.csv", "--actual", "y") == 0
    assert "explore" not in job()
    text = Path("report.toml").read_text(encoding="utf-8").replace("# explore = ", "explore = ")
    assert tomllib.loads(text)["explore"] == ["plan", "channel", "age", "income"]
    assert reportgen.evaluate(save(text, "report.toml")).blind_spots["segment"].to_list() == [PLANTED]
