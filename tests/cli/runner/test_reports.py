"""Grids' summaries, and what every report must leave out."""

import os
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import percept
from percept.runner import painter
from percept.runner.drawing import write_report


def test_a_grid_keeps_each_points_uncertainty_and_flag(walk, cli):
    grid = walk(grid={"drift": [0, 50]})
    table, own = grid.table("grid"), grid.points[1].summary["uncertainty"]["mean"]
    assert table.loc[1, ["mean low", "mean high", "mean standard error", "mean flag"]].tolist() == list(own.values())
    assert grid.summary["results"][1]["uncertainty"]["mean"] == own
    shown = cli("runs", "show", grid.path).stdout
    assert f"({own['low']:.4g} to {own['high']:.4g}), SE {own['standard_error']:.2g}, off the map" in shown
    assert "flagged at 1 point" in grid.finding


@pytest.mark.parametrize(
    ("key", "values", "label", "joined"),
    [
        ("drift", [2, 0, 1], "Drift (m per step)", True),
        ("legs.1.length", [1, 2], "Length, item 1 of legs", True),
        ("seed", [1, 2, 3], "Seed", False),
        ("label", ["a", "b"], "Label", False),
    ],
)
def test_a_grids_figure_uses_words_shows_intervals_and_joins_only_ordered_values(
    walk, no_figures, key, values, label, joined
):
    grid = walk(grid={key: values})
    [axes] = grid.figure("grid-1").axes
    assert axes.get_xlabel() == label
    assert any(line.get_linestyle() == "-" for line in axes.lines) == joined
    assert sorted(bar[0, 1] for bar in axes.collections[0].get_segments()) == sorted(grid.table("grid")["mean low"])


def test_no_report_holds_an_absolute_path(walk, tmp_path):
    for folder in ("first", "second"):
        Path(folder).mkdir()
        Path(folder, "trials.csv").touch()
    grid = walk(grid={"data.path": ["first/trials.csv", "second/trials.csv"]})
    for run in (grid, percept.retrace(run=grid.points[0])):
        for file in [run.path / "report.html", *run.path.glob("figures/*")]:
            assert os.fsencode(tmp_path.name) not in file.read_bytes()
    assert [row[1] for row in grid.describe().tables[0].rows] == ["first/trials.csv", "second/trials.csv"]


def test_an_escape_character_leaves_the_svg_valid(walk):
    svg = ElementTree.parse(walk(label="a\x1b[2J\x0bb").path / "figures" / "ends.svg")
    assert "a\\x1b[2J\\x0bb" in "".join(svg.getroot().itertext())


@pytest.mark.parametrize("program", [painter.PROGRAM, "raise SystemExit(1)"], ids=["working", "failing"])
def test_the_second_painter_changes_no_byte(monkeypatch, program):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(".", [each for each in archive if each.name.startswith("sweep-h/")], filter="data")
    percept.redraw(run := percept.load_run("sweep-h"))
    alone = {file: file.read_bytes() for file in run.path.glob("figures/*")}
    for file in alone:
        file.unlink()
    monkeypatch.setattr(painter, "usable_cores", lambda: 2)
    monkeypatch.setattr(painter, "PROGRAM", program)
    with painter.second_painter("sweep-h", jobs=None) as second:
        write_report(run, second)
        assert second.succeeded() == ("SystemExit" not in program)
    assert {file: file.read_bytes() for file in alone} == alone


def test_help_lists_commands_in_the_order_of_use_with_examples(cli):
    shown = cli("--help").stdout
    places = [shown.index(f"$ percept {name} ") for name in ("inspect", "fit", "train", "sweep-h", "localize", "runs")]
    assert places == sorted(places)
    assert "Example: percept train --data" in cli("train", "--help").stdout


def test_a_quoted_glob_reaches_percept_unexpanded_on_windows(monkeypatch):
    from typer.core import TyperGroup

    from percept.commands.app import app

    seen = {}
    monkeypatch.setattr(TyperGroup, "main", lambda self, *arguments, **options: seen.update(options))
    app()
    assert seen["windows_expand_args"] is False
