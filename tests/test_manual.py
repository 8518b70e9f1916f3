import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from percept.config.reference import generated_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = [page for page in PAGES if page.stem.startswith(("tutorial-", "python", "sctrnn", "localization"))]


def test_the_config_reference_is_current():
    for name, text in generated_files().items():
        assert (ROOT / "docs" / name).read_text() == text, "run: python -m percept.config.reference docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment whose percept is a built wheel, ahead of the editable one. Dependencies are shared."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, ROOT], check=True)
    return os.environ | {"PYTHONPATH": str(folder), "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.manual
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_a_tutorial_runs(page, installed):
    """In order: a YAML block that starts with `# NAME.yaml` is saved, and `$` lines and Python blocks are run."""
    script, commands = "", 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "yaml" and (named := re.match(r"# (\S+\.yaml)", block)):
            Path(named[1]).write_text(block)
        script += block * (language == "python")
        for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", block, re.M) * (language == "console"):
            commands += 1
            subprocess.run(command, shell=True, env=installed, check=True)
    subprocess.run([sys.executable, "-c", script], env=installed, check=True)
    assert commands or script
