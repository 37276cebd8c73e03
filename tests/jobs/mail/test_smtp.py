import base64
import logging
import socket
import sys
import time
from itertools import pairwise

import pytest
import trustme

from reportgen import InputError
from reportgen.settings import load_settings
from tests.jobs.mail.servers import DISCONNECT, HANG
from tests.jobs.office import BOARD, EAST, REGIONS, WEST, statuses

SECRET = "c0rrect-hörse"


@pytest.fixture
def secure(office, start_server, authority):
    """Point the job at a new server whose certificate it trusts."""
    authority.cert_pem.write_to_path(office.folder / "ca.pem")

    def start(certificate=None, **options):
        server = start_server(certificate=certificate or authority.issue_cert("127.0.0.1"), **options)
        security = "tls" if options.get("implicit_tls") else None
        office.set(smtp={"port": server.port, "security": security, "ca_file": "ca.pem"})
        return server

    return start


def detail(outcome):
    assert outcome.exit_code == 4
    return outcome.deliveries[0].detail


@pytest.mark.parametrize("implicit_tls", [False, True])
def test_mail_is_encrypted_when_the_named_authority_signed_the_certificate(office, secure, implicit_tls):
    server = secure(implicit_tls=implicit_tls)
    assert office.run().exit_code == 0
    assert [mail.encrypted for mail in server.mail] == [True]


@pytest.mark.parametrize("implicit_tls", [False, True])
@pytest.mark.parametrize("fault", ["another authority", "another name", "no authority named"])
def test_nothing_is_sent_past_a_bad_certificate(
    office, secure, authority, fault, implicit_tls, monkeypatch, caplog
):
    monkeypatch.setenv("SECRET", SECRET)
    issuer = trustme.CA() if fault == "another authority" else authority
    certificate = issuer.issue_cert("mail.test" if fault == "another name" else "127.0.0.1")
    server = secure(certificate, implicit_tls=implicit_tls)
    office.set(smtp={"username": "reports", "password_env": "SECRET"})
    if fault == "no authority named":
        office.set(smtp={"ca_file": None})
    assert "can't be trusted" in detail(office.run())
    assert (server.mail, server.logins) == ([], [])
    assert caplog.text.count("can't be trusted") == 1


def test_a_server_without_starttls_gets_neither_login_nor_mail_by_default(office, server, monkeypatch):
    monkeypatch.setenv("SECRET", SECRET)
    office.set(smtp={"security": None, "username": "reports", "password_env": "SECRET"})
    assert "doesn't offer STARTTLS" in detail(office.run())
    assert (server.logins, server.calls["MAIL"], server.calls["EHLO"]) == ([], 0, 1)


def test_tls_to_a_plain_port_says_what_to_check(office):
    assert "Check smtp.security and smtp.port" in detail(office.set(smtp={"security": "tls"}).run())


def test_a_missing_authority_file_is_named(office, secure):
    secure()
    assert "nowhere.pem: No such file" in detail(office.set(smtp={"ca_file": "nowhere.pem"}).run())


LOGINS = [("PLAIN", "password", []), ("LOGIN", "password", ["PLAIN"]), ("XOAUTH2", "token", [])]


@pytest.mark.parametrize(("mechanism", "kind", "hidden"), LOGINS)
@pytest.mark.parametrize("origin", ["env", "command"])
def test_each_login_works_from_the_environment_or_a_command(
    office, secure, monkeypatch, mechanism, kind, hidden, origin
):
    monkeypatch.setenv("SECRET", SECRET)
    (office.folder / "vault").write_text(f"{SECRET}\nnotes on a later line\n", encoding="utf-8")
    server = secure(**{kind: SECRET}, auth_required=True, auth_exclude_mechanism=hidden)
    office.set(smtp={"username": "reports", f"{kind}_{origin}": "SECRET" if origin == "env" else "cat vault"})
    assert office.run().exit_code == 0
    assert (server.logins, server.received) == ([mechanism], {BOARD: 1})


@pytest.mark.parametrize(("mechanism", "kind", "hidden"), LOGINS)
def test_a_refused_secret_is_tried_once_and_shows_nowhere(
    office, secure, monkeypatch, caplog, mechanism, kind, hidden
):
    caplog.set_level(logging.DEBUG, "reportgen")
    secret = "wr0ng-battery"
    monkeypatch.setenv("SECRET", secret)
    server = secure(**{kind: SECRET}, auth_exclude_mechanism=hidden)
    outcome = office.set(smtp={"username": "reports", f"{kind}_env": "SECRET"}).run()
    assert "refused the login: 535" in detail(outcome)
    assert (server.logins, server.mail) == ([mechanism], [])
    ours = "".join(record.getMessage() for record in caplog.records if record.name.startswith("reportgen"))
    everything = office.record.read_bytes() + f"{ours}{outcome!r}".encode()
    # In base 64 a secret has three spellings, by where it starts.
    spellings = [base64.b64encode(b"x" * shift + secret.encode())[4:-4] for shift in range(3)]
    assert not any(spelling in everything for spelling in [secret.encode(), *spellings])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"password_env": "NO_SUCH_SECRET"}, "NO_SUCH_SECRET"),
        ({"password_env": "hunter2"}, "empty or not set"),
        ({"password_command": "echo hunter2; echo hunter2 >&2; exit 7"}, "exited with status 7"),
        ({"password_command": "true hunter2"}, "printed nothing"),
        ({"password_command": ["./no-such-program", "hunter2"]}, "couldn't start"),
        ({"token_command": [sys.executable, "-c", "import time; time.sleep(9)", "hunter2"]}, "didn't finish"),
    ],
)
def test_a_secret_that_cannot_be_had_leaves_the_mail_owed(office, server, source, message):
    outcome = office.set(smtp={"username": "reports", "timeout": 0.5} | source).run()
    assert message in detail(outcome)
    assert "hunter2" not in repr(outcome)
    assert (statuses(outcome), server.calls["EHLO"]) == ({BOARD: "owed"}, 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"username": "reports", "password": "hunter 2"}, "can't hold a password"),
        ({"username": "reports", "token": "hunter 2"}, "can't hold a token"),
        ({"username": "reports", "password_env": "hunter 2"}, "can't hold a password"),
        ({"username": "reports", "pasword": "hunter 2"}, "no setting 'smtp.pasword'"),
        ({"username": "reports"}, "a username needs"),
        ({"password_env": "A"}, "needs a username"),
        ({"username": "reports", "password_env": "A", "token_env": "B"}, "only one of"),
        ({"username": "reports", "password_env": "A", "security": "none"}, "unencrypted"),
        ({"host": "mail.invalid:587"}, "the name alone"),
        ({"host": "smtp://me:hunter2@mail.invalid"}, "the name alone"),
        ({"timeout": 1e12}, "smtp.timeout.*86400"),
        ({"confirm_timeout": 1e12}, "smtp.confirm_timeout.*86400"),
        ({"backoff": 1e12}, "smtp.backoff.*86400"),
    ],
)
def test_an_unsafe_or_incomplete_server_is_refused_without_quoting_a_secret(keys, message):
    with pytest.raises(InputError, match=message) as caught:
        load_settings(smtp={"host": "mail.invalid", "sender": "a@example.com"} | keys)
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize("step", ["EHLO", "MAIL", BOARD, "DATA"])
@pytest.mark.parametrize("answer", ["451 Try later", "421 Closing"])
def test_a_temporary_failure_is_retried_and_arrives_once(office, server, step, answer):
    server.script[step] = [answer]
    assert office.run().exit_code == 0
    assert server.received == {BOARD: 1}


def test_each_wait_is_twice_the_last_and_the_next_run_sends_what_is_still_owed(office, server):
    times = []
    server.script["MAIL"] = [lambda: times.append(time.monotonic()) or "451 Try later"] * 3
    assert "451 Try later" in detail(office.set(smtp={"backoff": 0.1}).run())
    first, second = (later - earlier for earlier, later in pairwise(times))
    assert first >= 0.1 and second >= 0.2
    assert (office.run().exit_code, server.received) == (0, {BOARD: 1})


@pytest.mark.parametrize("step", ["MAIL", BOARD, "DATA"])
def test_a_permanent_failure_is_not_retried(office, server, step):
    server.script[step] = ["554 Go away"]
    assert "554 Go away" in detail(office.run())
    assert (server.calls[step], server.mail) == (1, [])


@pytest.mark.parametrize(
    ("answer", "status"), [("550 No such user", "refused"), ("450 Busy", "owed"), (DISCONNECT, "owed")]
)
def test_one_recipients_trouble_does_not_stop_the_rest(office, server, answer, status):
    server.script[WEST] = [answer] * 3
    outcome = office.set(audience=[{"to": [BOARD, WEST, EAST]}]).run()
    assert (outcome.exit_code, statuses(outcome)) == (4, {BOARD: "sent", WEST: status, EAST: "sent"})
    assert server.received == {BOARD: 1, EAST: 1}


def test_a_refused_message_does_not_stop_other_audiences(office, server):
    server.script["DATA"] = ["554 Looks like spam"]
    assert statuses(office.set(audience=REGIONS).run()) == {BOARD: "refused", WEST: "sent", EAST: "sent"}


@pytest.mark.parametrize("answer", [DISCONNECT, HANG])
def test_silence_after_the_message_is_uncertain_and_only_a_resend_repeats_it(office, server, answer):
    server.script["DATA"] = [answer]
    office.set(smtp={"confirm_timeout": 1}, audience=REGIONS[:2])
    for others in ("sent", "already sent"):
        outcome = office.run()
        assert (outcome.exit_code, statuses(outcome)) == (4, {BOARD: "uncertain", WEST: others})
    assert server.received == {BOARD: 1, WEST: 1}
    assert office.run(resend=BOARD).exit_code == 0
    assert server.received == {BOARD: 2, WEST: 1}
    assert len({mail.message["Message-ID"] for mail in server.to(BOARD)}) == 1
    assert office.run().exit_code == 0


@pytest.mark.parametrize("answer", ["421 Closing", DISCONNECT])
def test_trouble_at_quit_does_not_undo_a_delivery(office, server, answer):
    server.script["QUIT"] = [answer]
    assert (office.run().exit_code, server.received) == (0, {BOARD: 1})


@pytest.mark.parametrize("step", ["EHLO", "MAIL", BOARD])
def test_a_server_that_hangs_before_the_message_times_out_and_is_tried_again(office, server, step):
    server.script[step] = [HANG]
    assert (office.set(smtp={"timeout": 0.5}).run().exit_code, server.received) == (0, {BOARD: 1})


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_server_that_never_speaks_costs_one_round_of_retries_for_all_audiences(office, security):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        smtp = {"port": silent.getsockname()[1], "timeout": 0.1, "retries": 1, "security": security}
        outcome = office.set(smtp=smtp, audience=REGIONS).run()
        silent.setblocking(False)
        silent.accept()[0].close(), silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert "timed out after 0.1 seconds" in detail(outcome)
    assert set(statuses(outcome).values()) == {"owed"}


def test_an_oversized_message_is_refused_before_connecting(office, server):
    assert "too large" in detail(office.set(smtp={"max_megabytes": 0.001}).run())
    assert server.calls["EHLO"] == 0


def test_a_message_over_the_servers_own_limit_is_not_offered(office, start_server):
    small = start_server(data_size_limit=1000)
    assert "the mail server's limit is 1,000" in detail(office.set(smtp={"port": small.port}).run())
    assert small.calls["MAIL"] == 0


def test_a_long_list_goes_in_batches_that_any_server_takes(office, server):
    everyone = [f"reader{number}@example.com" for number in range(230)]
    assert office.set(audience=[{"bcc": everyone}]).run().exit_code == 0
    assert server.received == dict.fromkeys(everyone, 1)
    assert [len(mail.recipients) for mail in server.mail] == [50, 50, 50, 50, 30]


@pytest.mark.parametrize("code", [452, 552])
def test_those_past_the_servers_own_number_go_in_another_transaction_at_once(office, server, code):
    everyone = [f"reader{number}@example.com" for number in range(8)]
    server.script = {address: [f"{code} 4.5.3 Too many recipients"] for address in everyone[3::3]}
    assert office.set(audience=[{"bcc": everyone}], smtp={"retries": 0}).run().exit_code == 0
    assert [mail.recipients for mail in server.mail] == [everyone[:3], everyone[3:6], everyone[6:]]


def test_a_full_mailbox_is_refused_alone(office, server):
    server.script[WEST] = ["552 5.2.2 Mailbox full"] * 9
    outcome = office.set(audience=[{"to": [BOARD, WEST, EAST]}]).run()
    assert statuses(outcome) == {BOARD: "sent", WEST: "refused", EAST: "sent"}


@pytest.mark.parametrize(
    ("step", "answer"),
    [
        ("MAIL", "450 4.7.1 Error: too much mail from 127.0.0.1"),
        ("MAIL", "421 4.4.2 Message submission rate for this client has exceeded the configured limit"),
        ("DATA", "454 Throttling failure: Maximum sending rate exceeded"),
        ("MAIL", "451 Langsamer, bitte"),
    ],
)
def test_a_rate_limit_is_waited_out_for_as_long_as_mail_gets_through(office, server, step, answer):
    server.script[step] = [None, *[answer] * 6, None, *[answer] * 6]
    assert office.set(audience=REGIONS, smtp={"backoff": 0.001}).run().exit_code == 0
    assert server.received == {BOARD: 1, WEST: 1, EAST: 1}


def test_a_rate_limit_that_never_lifts_leaves_the_mail_owed_without_hammering(office, server):
    server.script["MAIL"] = ["454 Throttling failure: Daily message quota exceeded"] * 99
    outcome = office.set(audience=REGIONS, smtp={"backoff": 0.001}).run()
    assert (set(statuses(outcome).values()), server.calls["MAIL"]) == ({"owed"}, 9)


def test_a_server_may_take_far_longer_over_the_final_dot_than_over_other_steps(office, server):
    server.script["DATA"] = [lambda: time.sleep(2)]
    assert statuses(office.set(smtp={"timeout": 1}).run()) == {BOARD: "sent"}
    assert load_settings(office.job).smtp.confirm_timeout == 600


def test_a_domain_keeps_its_own_letters(office, server):
    office.set(
        audience=[{"to": ["ann@straße.example", "Ann <ann@strasse.example>", "bo@ΣΟΦΌΣ.example"]}]
    ).run()
    assert server.mail[0].recipients[:2] == ["ann@xn--strae-oqa.example", "ann@strasse.example"]
    assert load_settings(smtp={"host": "faß.de", "sender": BOARD}).smtp.endpoint[0] == "xn--fa-hia.de"
    with pytest.raises(InputError, match=r"audience\.to"):
        load_settings(audience={"to": "ann@-ß.example"})


def test_text_attachments_carry_their_charset(office, server):
    office.set(output=["r.md", "r.csv", "r.html"], title="Überblick 東京").run()
    parts = list(server.mail[0].message.iter_attachments())
    assert [part.get_content_type() for part in parts] == ["text/markdown", "text/csv", "text/html"]
    assert {part.get_content_charset() for part in parts} == {"utf-8"}
    assert "Überblick 東京" in parts[0].get_content()
