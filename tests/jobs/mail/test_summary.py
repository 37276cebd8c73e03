import io
import re
from html import unescape

import polars as pl
import pytest
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.wording.summary import summarise
from tests.jobs.office import BOARD, EAST, OWNER, WEST, dated
from tests.streams import stream

NASTY = [
    "Churn\r\nBcc: spy@example.com\r\n\r\n<script>alert(1)</script>\n",
    "=?utf-8?q?x=0D=0ABcc:_spy@example.com?= <b>&amp;",
    "Überblick\u2028東京\x85{date}{{ 7*7 }}\n.\r\n.\nQUIT",
]
pytestmark = pytest.mark.usefixtures("with_charts")
HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted", "MIME-Version", "Content-Type"]


def test_the_mail_is_the_summary_in_text_and_html_with_a_chart_and_the_pdf(office, server):
    outcome = office.set(
        output=["out/churn.pdf", "out/churn.json"], template="brief", cost={"fp": 1, "fn": 5}
    ).run()
    (mail,), summary = server.mail, summarise(reportgen.evaluate(office.job))
    assert mail.subject.startswith(summary.headline)
    html = mail.body("html")
    for said in (summary.headline, *summary.advice, *(figure.value for figure in summary.figures)):
        assert " ".join(said.split()) in " ".join(mail.body().split())
        assert said in unescape(re.sub("</?b>", "", html))
    why, todo = summary.advice
    for body in (mail.body(), unescape(re.sub("<[^>]*>", "", html))):
        assert " ".join(f"What to do: {todo} Why: {why}".split()) in " ".join(body.split())
    assert not re.search(r"<(style|svg|script|link)|https?:", html)
    (chart,) = (part for part in mail.message.walk() if part.get_content_type() == "image/png")
    assert f'src="cid:{chart["Content-ID"].strip("<>")}"' in html
    assert chart.get_content().startswith(b"\x89PNG")
    assert mail.attachments == {"churn.pdf": outcome.files[0].read_bytes()}
    assert mail.raw.isascii() and max(map(len, mail.raw.split(b"\r\n"))) <= 998


def test_word_and_powerpoint_files_go_with_the_pdf_under_their_own_types(office, server):
    outputs = [f"out/churn.{end}" for end in ("pdf", "docx", "pptx", "json")]
    outcome = office.set(output=outputs, template="brief").run()
    (mail,) = server.mail
    assert mail.attachments == {path.name: path.read_bytes() for path in outcome.files[:3]}
    kinds = [part.get_content_type().rpartition(".")[2] for part in mail.message.iter_attachments()]
    assert kinds == ["application/pdf", "document", "presentation"]


@pytest.mark.parametrize("subject", [None, "Weekly churn", "{title}: {verdict}"])
def test_a_failed_gate_leads_the_subject_and_page_one_and_the_report_still_goes(office, server, subject):
    output = "r.json" if subject else "r.pdf"
    outcome = office.set(
        gate={"metric": "auc", "min": 0.99}, subject=subject, output=output, template="brief"
    ).run()
    (mail,) = server.mail
    assert outcome.exit_code == 3
    assert re.match(r"[\w ]*failed", mail.subject) and mail.subject.count("below the minimum of 0.99") == 1
    if not subject:
        page = PdfReader(io.BytesIO(mail.attachments["r.pdf"])).pages[0].extract_text()
        assert "below the minimum of 0.99" in " ".join(page.split())[:300]


def test_the_mail_says_why_a_gate_is_undefined(office, server):
    office.set(gate={"metric": "precision", "min": 0.5}, threshold=1).run()
    assert "Undefined because" in server.mail[0].body() and "Undefined because" in server.mail[0].body("html")


def test_each_failed_gate_is_told_once_and_a_long_list_is_cut_short(office, server):
    office.set(gate=[{"metric": "auc", "min": floor / 100} for floor in range(91, 99)]).run()
    text = server.mail[0].body()
    listed = re.findall(r"(?m)^- .*minimum of (0\.9\d)", text.partition("Also failed")[2])
    assert "minimum of 0.91" in server.mail[0].subject
    assert listed == ["0.92", "0.93", "0.94", "0.95", "0.96"] and "2 more checks failed." in text


def test_a_subject_takes_only_known_placeholders(office):
    assert "Did you mean 'verdict'" in str(office.set(subject="{verdcit}").run().error)


def test_copies_and_replies_are_addressed_and_blind_copies_show_nowhere(office, server):
    audience = {
        "to": f"Board, Zoë <{BOARD}>",
        "cc": [WEST, "a@bücher.example"],
        "bcc": EAST,
        "reply_to": OWNER,
    }
    office.set(audience=[audience], smtp={"sender": "Reports <reports@example.com>"}).run()
    (mail,) = server.mail
    assert mail.recipients == [BOARD, WEST, "a@xn--bcher-kva.example", EAST]
    assert [(a.display_name, a.addr_spec) for a in mail.message["To"].addresses] == [("Board, Zoë", BOARD)]
    assert (mail.message["Cc"].addresses[0].addr_spec, mail.message["Reply-To"]) == (WEST, OWNER)
    assert EAST.encode() not in mail.raw


@pytest.mark.parametrize("text", NASTY)
def test_line_breaks_and_markup_stay_text_in_headers_bodies_and_file_names(office, server, text):
    dated().with_columns(region=pl.col("region").replace("West", text)).write_parquet(
        office.folder / "p.parquet"
    )
    office.set(source="p.parquet")
    gate = {"metric": "auc", "min": 0.99, "by": "region"}
    outcome = office.set(
        title=text, by="region", gate=gate, audience=[{"to": WEST, "where": {"region": text}}]
    ).run()
    (mail,) = server.mail
    assert (mail.recipients, sorted(mail.message.keys())) == ([WEST], sorted(HEADERS))
    assert not any(part.defects for part in mail.message.walk())
    first_word = text.split()[0]
    assert first_word in mail.subject and mail.subject.isprintable()
    assert first_word in mail.body() and "&lt;" not in mail.body()
    assert not re.search("<script|<b>", mail.body("html"))
    (name,) = mail.attachments
    assert re.fullmatch(r"[\w-]+\.json", name) and outcome.files == (office.folder / "out" / name,)


def test_a_line_that_is_one_dot_does_not_end_the_message(office, server):
    office.set(owner=OWNER, source="a\n.\n..b.csv").run()
    assert "--as-of" in server.to(OWNER)[0].body()
    assert "\n.\n..b.csv" in server.to(OWNER)[0].body().replace("\r", "")


def test_after_a_fall_the_mail_gives_page_ones_auc_and_not_that_of_all_the_dates(office, server):
    frame = stream(size=600, auc=[0.9] * 8 + [0.6] * 4).rename({"s": "a"})
    office.save(frame).set(time="t", every="week").run(frame["t"].max())
    (mail,) = server.mail
    whole, latest = (roc_auc_score(part["y"], part["a"]) for part in (frame, frame[-2400:]))
    assert re.search(rf"Ranking is [\w ]+: AUC {latest:.2f}", mail.body())
    assert f"AUC {whole:.2f}"[:-1] not in mail.body()


def test_the_mail_has_the_checks_that_the_advice_failed(office, server):
    office.set(
        output=["out/churn.md"], cost={"fp": 1, "fn": 9}, gate=[{"metric": "precision", "min": 0.55}]
    ).run()
    (mail,), checks = server.mail, summarise(reportgen.evaluate(office.job)).checks
    (doubt,) = (line.text for line in checks if line.status == "failed")
    for body in (mail.body(), unescape(mail.body("html"))):
        assert "Doubts about the advice" in body and doubt in body
