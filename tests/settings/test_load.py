import pytest

from reportgen.errors import InputError
from reportgen.settings import load_settings


def job(tmp_path, text):
    (path := tmp_path / "job.toml").write_text(text, encoding="utf-8-sig")
    return path


def test_a_flag_and_a_job_file_spell_the_same_settings(tmp_path):
    text = "top = 5000\npositive = 1\nthreshold = {a = 0.3}\n"
    text += '[[cost]]\nname = "Call, then visit"\nfp = 10\nfn = "value"'
    flags = {
        "top": "5,000",
        "positive": "1",
        "threshold": "a=0.3",
        "cost": ["name=Call, then visit,fp=10,fn=value"],
    }
    assert load_settings(job(tmp_path, text)) == load_settings(**flags)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('scroe = "a"', "job.toml: There is no setting 'scroe'. Did you mean 'score'"),
        ('[words]\ncsaes = "a"', "'words.csaes'. Did you mean 'cases'"),
        ("min_recall = 90", "min_recall 90"),
        ("top = 0.1", "such as 10%"),
        ("threshold = nan", "threshold"),
        ("[[cost]]\nfp = 1\nfn = inf", "finite"),
        ("[[cost]]\nfp = 1\nfn = 2\n[[cost]]\nfp = 1\nfn = 2", "same name"),
        ("[bands.auc]\ngood = 0.7", "at least two bands"),
        ('where = "note=two\\nlines"', "column=value"),
        ('time_zone = "localtime"', "such as Europe/Paris"),
        ('time_zone = "Europe/Pariss"', "such as Europe/Paris"),
        ('as_of = 0001-01-02\ntime = "day"\noutcome_delay = "9 days"', "as_of.*1900"),
        ("title = Churn", "isn't valid TOML.*line 1"),
    ],
)
def test_a_mistake_in_a_job_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_settings(job(tmp_path, text))
