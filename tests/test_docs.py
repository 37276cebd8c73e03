"""The manual's commands and snippets run, its links lead somewhere, and its reference pages are current."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from docs.reference import PAGES

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_commands_and_snippets_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    scripts = [["bash", "-euo", "pipefail", "-c", block] for block in blocks(page, "sh")]
    scripts += [
        [sys.executable, "-c", "\n".join(snippets)] for snippets in [blocks(page, "python")] if snippets
    ]
    for script in scripts:
        run = subprocess.run(
            script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert run.returncode == 0, f"{script[-1]}\n{run.stderr}"
    assert all(tomllib.loads(block) for block in blocks(page, "toml"))
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", PAGES)
def test_reference_pages_match_the_code(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == PAGES[name](), "Run `make docs`."


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("reportgen/**/*.py")}
    assert found | {"reportgen.templates"} == set(listed)
