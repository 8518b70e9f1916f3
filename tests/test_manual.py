"""The manual's links and examples. docs/testing.md says which blocks of a page are run."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from percept.config.reference import generated_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


class Examples(NamedTuple):
    files: dict[str, str]
    commands: list[str]
    script: str


def examples(page):
    files, commands, script = {}, [], ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if language == "console":
            commands += re.findall(r"^\$ (.*)", re.sub(r"\\\n *", "", block), re.M)
        elif named := re.match(r"# ([\w-]+\.(?:yaml|py|csv))\b.*\n", block):
            files[named[1]] = block[named.end() :] if language == "csv" else block
        elif language == "python":
            script += block
    return Examples(files, commands, script)


RUNNABLE = [page for page in PAGES if examples(page).commands or examples(page).script]


def test_the_config_reference_is_current():
    for name, text in generated_files().items():
        current = (ROOT / "docs" / name).read_text(encoding="utf-8")
        assert current == text, "run: python -m percept.config.reference docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_tutorial_has_commands_to_run():
    tutorials = [page for page in PAGES if page.name.startswith("tutorial-")]
    assert tutorials
    assert [page.name for page in tutorials if not examples(page).commands] == []


def test_the_commands_read_the_same_in_every_shell():
    """cmd.exe knows neither single quotes nor `$`."""
    commands = [command for page in RUNNABLE for command in examples(page).commands]
    assert [command for command in commands if not re.fullmatch(r"(percept|python) [^'$`]*", command)] == []


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment whose percept is a built wheel, ahead of the editable one. Dependencies are shared."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, ROOT], check=True)
    programs = [str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    return os.environ | {"PYTHONPATH": str(folder), "PATH": os.pathsep.join(programs)}


@pytest.mark.manual
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, installed):
    files, commands, script = examples(page)
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
    for command in commands:
        assert subprocess.call(command, shell=True, env=installed) == 0, command
    Path("examples_of_the_page.py").write_text(script, encoding="utf-8")
    assert subprocess.call([sys.executable, "examples_of_the_page.py"], env=installed) == 0
