"""Shares the servers, and sorts the tests by what they need, going by the fixtures that they use."""

import gc
import shutil
from pathlib import Path

import pytest

from tests.servers import bucket, mariadb, mariadb_server, postgres, postgres_server, s3_server  # noqa: F401

TESTS = Path(__file__).parent
# The fixtures that start something, and what each starts.
SERVICES = {
    "browser": "browser",
    "libreoffice": "libreoffice",
    "mariadb_server": "mariadb",
    "postgres_server": "postgres",
    "s3_server": "s3",
    "spark": "spark",
    "start_server": "smtp",
}
# An engine's or a lake's fixture asks for its server only once it runs, by the name that is its parameter.
ENGINE_FIXTURES = {"bucket": "s3_server", "postgres": "postgres_server", "spark": "spark"}
# The folders whose tests keep evaluations and documents for each other, and whose they are.
SHARING = {"charts": "charts", "document": "documents", "snapshots": "snapshots", "wording": "snapshots"}


def pytest_configure():
    gc.set_threshold(100_000)


def pytest_collection_finish():
    """The libraries' objects stay to the end, and searching them again and again slows every test."""
    gc.freeze()


def pytest_sessionfinish(session, exitstatus):
    """Leaves no files after a pass. pytest's own policy would remove the folder that a warm worker is in."""
    if exitstatus == 0 and not session.config.option.basetemp:
        shutil.rmtree(session.config._tmp_path_factory.getbasetemp(), ignore_errors=True)


@pytest.hookimpl(tryfirst=True)  # Before `-m` reads the marks.
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        engines = (ENGINE_FIXTURES.get(value) for value in parameters if isinstance(value, str))
        services = {SERVICES[name] for name in (*item.fixturenames, *engines) if name in SERVICES}
        if services:
            item.add_marker(pytest.mark.service)
        # One worker runs all of a group, so each service starts once. A mail server lasts for one test.
        groups = services - {"smtp"}
        if not groups and (folder := item.path.relative_to(TESTS).parts[0]) in SHARING:
            groups = {SHARING[folder]}
        for group in groups:
            item.add_marker(pytest.mark.xdist_group(group))
