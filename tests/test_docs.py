"""The manual's commands and snippets run, its links lead somewhere, and its reference pages are current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest import mock

import pytest

from docs.reference import PAGES
from reportgen import cli, metrics

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = ROOT / "tests/released_manual.md"


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def snippets(text):
    """A page's commands in order, and then its Python."""
    return [(language, block) for language in ("sh", "python") for block in blocks(text, language)]


def pages_to_run():
    """Today's pages, and the released pages' snippets that none of them has."""
    today = {page.name: snippets(page.read_text(encoding="utf-8")) for page in MANUAL}
    current = {snippet for page in today.values() for snippet in page}
    _, *parts = re.split(r"(?m)^## (\S+\.md)$", RELEASED.read_text(encoding="utf-8"))
    released = {
        f"released {name}": [snippet for snippet in snippets(text) if snippet not in current]
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }
    return {name: page for name, page in (today | released).items() if page}


def plain_commands(block):
    """Each command's arguments, if all are reportgen's and leave a shell only quotes to remove."""
    if re.search(r"[|&;<>()$`*?{~#]", re.sub(r"'[^'\n]*'", "", block)):
        return []
    commands = [shlex.split(line) for line in block.replace("\\\n", "").splitlines() if line]
    return [words[1:] for words in commands] if all(words[0] == "reportgen" for words in commands) else []


def run_apart(*command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert run.returncode == 0, f"{command[-1]}\n{run.stderr}"


TO_RUN = pages_to_run()


@pytest.mark.parametrize("name", TO_RUN)
def test_commands_and_snippets_run(name, tmp_path, monkeypatch):
    """The README's start processes, as a user's do. The others use this one, whose workers are warm."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    is_apart = name == "README.md"
    for block in (block for language, block in TO_RUN[name] if language == "sh"):
        commands = [] if is_apart else plain_commands(block)
        for arguments in commands:
            with pytest.raises(SystemExit) as ending:
                cli.main(arguments)
            assert ending.value.code == 0, arguments
        if not commands:
            run_apart("bash", "-euo", "pipefail", "-c", block)
    program = "\n".join(block for language, block in TO_RUN[name] if language == "python")
    if is_apart:
        run_apart(sys.executable, "-c", program)
    else:
        with mock.patch.dict(metrics.REGISTRY):
            exec(program, {"__name__": "__main__"})


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_job_files_parse_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert all(tomllib.loads(block) for block in blocks(text, "toml"))
    links = re.findall(r"\]\((?!http|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", PAGES)
def test_reference_pages_match_the_code(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == PAGES[name](), "Run `make docs`."


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("reportgen/**/*.py")}
    assert found | {"reportgen.templates"} == set(listed)
