import math
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept import InputError
from percept.catalogue import experiments
from percept.commands.options import overrides
from percept.config.draft import Draft
from percept.config.grid import grid_configs
from percept.config.presets import presets
from percept.config.resolved import plain, to_yaml


def draft(text="", *assignments, experiment="train", grid=None, file="my.yaml"):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_bytes(text if isinstance(text, bytes) else text.encode())
    schema = experiments()[experiment].part("config").Config
    return Draft.read(schema, experiment, file).update(overrides(list(assignments), grid))


@pytest.mark.parametrize(
    ("experiment", "key", "typed", "expected"),
    [
        ("train", "fast.rate", "1e-3", 0.001),
        ("train", "fast.steps", "3e3", 3000),
        ("train", "fast.steps", "15_000", 15000),
        ("train", "networks", "010", 10),
        ("train", "evaluation.sample", "no", False),
        ("train", "data.keep", "Block > 2", ["Block > 2"]),
        *(("sweep-h", "reference", label, label) for label in ("no", "on", "010", "1e3", "1.10", "12:30", "NA")),
        ("sweep-h", "reference", "'null'", "null"),
        ("sweep-h", "reference", "null", None),
        ("sweep-h", "h_prior", "[.inf, 1e-2]", [math.inf, 0.01]),
    ],
)
def test_a_file_and_set_read_values_alike(experiment, key, typed, expected):
    from_file = draft(f"{key}: {typed}", experiment=experiment).validate()
    assert draft("", f"{key}={typed}", experiment=experiment).validate() == from_file
    assert draft(to_yaml(plain(from_file)), experiment=experiment).validate() == from_file
    value = from_file
    for name in key.split("."):
        value = getattr(value, name)
    assert value == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("task != trial #1", ["task != trial #1"]),
        ("task == part 1: practice", ["task == part 1: practice"]),
        ("[task != trial #1, block > 2]", ["task != trial #1", "block > 2"]),
        ("[task == part 1: practice, block > 2]", ["task == part 1: practice", "block > 2"]),
        ("#trial > 2", ["#trial > 2"]),
        ('"task != a"', ["task != a"]),
    ],
)
def test_set_keeps_a_value_whole(typed, expected):
    assert draft("", f"data.keep={typed}").validate().data.keep == expected


@given(st.from_regex(r"[a-z*&!%@#|>-][a-z :#,'*-]*[a-z]", fullmatch=True).filter(lambda text: text != "null"))
def test_a_label_in_set_stays_as_typed(label):
    assert draft("", f"reference={label}", experiment="sweep-h").validate().reference == label


def test_a_grid_keeps_its_values_whole():
    points = grid_configs(draft(experiment="sweep-h", grid=["reference=day #1,day 2: late"]))
    assert [point.reference for point in points] == ["day #1", "day 2: late"]


def test_a_pattern_in_braces_is_text():
    assert draft("", "data.file_name={subject}_{condition}").validate().data.file_name == "{subject}_{condition}"


def test_an_unknown_key_is_matched_only_within_its_section():
    with pytest.raises(InputError, match=r"unknown key `sensors\.0\.colour`\. The keys of `sensors\.0` are name,"):
        draft("", "sensors.0.colour=1", experiment="localize").validate()
    with pytest.raises(InputError, match=r"`model\.seed`\. The keys of `model` are"):
        draft("model.seed: 1").validate()


@given(st.text(max_size=12), st.floats(1e-12, 0.9))
def test_a_resolved_config_reads_back(label, h):
    config = experiments()["sweep-h"].part("config").Config(reference=label, h_prior=[h])
    assert draft(to_yaml(plain(config)), experiment="sweep-h").validate() == config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nnetwroks: 3", "my.yaml, line 2: unknown key `netwroks`. The nearest valid key is `networks`."),
        ("data:\n  columns:\n    subjct: a", "line 3: unknown key `data.columns.subjct`.*`data.columns.subject`"),
        ("units: 3", "line 1: .*nearest valid key is .*`model.units`"),
        ("Seed: 3", "nearest valid key is `seed`"),
        ("dat:\n  path: a", "line 1: unknown key `dat`.*`data`"),
        ("seed: 1\nnetworks: 2\nseed: 2", "line 3: the key `seed` is repeated; it is also at my.yaml, line 1"),
        ("model: {tau: 2}\nmodel: {units: 3}", "line 2: the key `model` is repeated"),
        ("model.tau: 2\nmodel: {tau: 3}", "line 2: the key `model.tau` is repeated"),
        ("model.tau: 3\nmodel:", "line 2: the key `model` is repeated"),
        ("\nnetworks: 0", "line 2: `networks`: should be greater than or equal to 1"),
        ("networks: 2.5", "whole number"),
        ("fast.rate: 0,01", "decimal point"),
        ("scale: nan", "finite"),
        ("model: 3", "section"),
        ("seed: 1\nnetworks:\xa0 3", "line 2: .*no-break space"),
        ("\xa0\xa0seed: 1", "line 1: a no-break space"),
        ("networks:3", "space after"),
        ("model:\n\ttau: 2", "line 2: not valid YAML"),
        (b"seed: \xe9", "UTF-8"),
        ("a: " + "[" * 100_000, "levels deep"),
        ("a: &a [*a]", "levels deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "counting aliases"),
        ("#" * 300_000, "at most 256 KB"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        draft(text).validate()


@pytest.mark.parametrize("text", ["", "# nothing", "---", "data:\n", "data: {}", "\ufeffseed: 0\r\n"])
def test_forms_of_an_empty_file_give_the_defaults(text):
    assert draft(text).validate() == experiments()["train"].part("config").Config()


def test_paths_are_relative_to_where_they_were_typed():
    assert draft("data.path: a.csv", file="lab/c.yaml").validate().data.path == Path("lab/a.csv").resolve()
    assert draft("", "data.path=a.csv", file="lab/c.yaml").validate().data.path == Path("a.csv").resolve()


def test_a_grid_in_a_file_and_on_the_command_line_are_alike():
    from_file = grid_configs(draft("grid:\n  model.units: [5, 10]\n  seed: [1, 2]"))
    assert from_file == grid_configs(draft(grid=["model.units=5,10", "seed=1,2"]))
    assert [(each.model.units, each.seed) for each in from_file] == [(5, 1), (5, 2), (10, 1), (10, 2)]
    assert [each.seed for each in grid_configs(draft("grid.seed: [1, 2]", "seed=7"))] == [7]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (["seed="], "needs values"),
        (["seed=1,1"], "twice"),
        (["networks=1,0"], "--grid networks=1,0: `networks`"),
        (["repeats=a,b"], "not a setting"),
        (["data.keep.0=a,b"], "vary the whole list"),
        (["sed=1"], "nearest valid key is `seed`"),
        ([f"{key}={','.join(map(str, range(1, 100)))}" for key in ("seed", "networks")], "9,801 points"),
    ],
)
def test_a_bad_grid_is_refused(grid, message):
    with pytest.raises(InputError, match=message):
        grid_configs(draft(grid=grid))


def test_a_setting_that_the_grid_would_undo_is_refused():
    with pytest.raises(InputError, match="the grid sets all of `model`"):
        draft("grid.model: [{tau: 2}, {tau: 3}]", "model.units=5")


@pytest.mark.parametrize("name", experiments())
def test_presets_are_valid_and_the_first_spells_out_the_defaults(name):
    schema = experiments()[name].part("config").Config
    assert Draft.read(schema, name, None).validate() == schema()
    for preset, text in presets(name).items():
        assert text.startswith("#")
        left_to_the_user = [f"data.{key}=120" for key in re.findall(r"(\w+): null +# required", text)]
        Draft.read(schema, name, preset).update(
            overrides(left_to_the_user, data="a" if left_to_the_user else None)
        ).validate()
