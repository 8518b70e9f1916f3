"""What only a caller in Python meets: data frames, signatures, figures to edit, and threads."""

import inspect
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from threadpoolctl import threadpool_info

import percept
from percept import InputError, RunError, signatures
from tests.cli.helpers import table_bytes

FRAME = pd.DataFrame({"who": ["007", "NA"], "value": [0.1 + 0.2, 1e-9]})


@pytest.mark.parametrize(
    "arguments",
    [{"data": FRAME}, {"data": {"path": FRAME}}, {"data.path": FRAME}, {"config": {"data": FRAME}}],
    ids=["data", "section", "dotted", "config"],
)
def test_a_frame_is_kept_in_the_run(walk, arguments):
    run = walk(**arguments)
    assert run.config.data.path == run.path / "inputs" / "data-frame.parquet"
    assert pd.read_parquet(run.config.data.path).equals(FRAME)


def test_a_run_of_a_frame_resumes_and_repeats_after_it_has_moved_alone(walk, break_at):
    break_at(OSError(), lambda task, chunk: task.walker == 2)
    with pytest.raises(RunError):
        walk(data=FRAME, out="cut", jobs=1)
    shutil.move("cut", "elsewhere")
    assert table_bytes(percept.resume("elsewhere")) == table_bytes(again := walk("elsewhere/config.yaml"))
    assert pd.read_parquet(again.config.data.path).equals(FRAME)


def test_a_grid_may_vary_frames(walk):
    grid = walk(grid={"data.path": [FRAME, FRAME.head(1)]})
    assert [len(pd.read_parquet(point.config.data.path)) for point in grid.points] == [2, 1]


def test_a_frames_named_index_mixed_cells_and_numbered_columns_are_kept(walk):
    frame = pd.DataFrame({1: [1.5, "timeout", None], "group": pd.Categorical([1, "b", 1])}).rename_axis("trial")
    kept = pd.read_parquet(walk(data=frame).config.data.path).fillna("")
    assert kept.to_dict("list") == {"trial": [0, 1, 2], "1": ["1.5", "timeout", ""], "group": ["1", "b", "1"]}


def test_no_kind_of_column_keeps_a_frame_out(walk):
    columns = {"bytes": [b"a", b"\xff"], "lists": [[1], {}], "sparse": pd.arrays.SparseArray([0.0, 1.5]), "huge": 2**80}
    kept = pd.read_parquet(walk(data=FRAME.assign(**columns, bins=pd.cut([1, 2], [0, 1, 2]))).config.data.path)
    assert (kept["bytes"][0], kept["sparse"][1], kept["bins"][0]) == ("a", 1.5, "(0, 1]")


def test_a_wrong_keyword_is_not_blamed_on_the_preset():
    with pytest.raises(InputError, match=r"^unknown key `data\.subject`"):
        percept.train(data={"subject": "who"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"config": FRAME}, "Give data by name"),
        ({"data": FRAME.to_numpy()}, "but got a ndarray"),
        ({"data": FRAME.set_axis(["a", "a"], axis=1)}, "two columns named a"),
        ({"data": FRAME.groupby("who").agg(["min", "max"])}, "several levels"),
        ({"data": FRAME, "drift": 101}, "that fast"),
        ({"jobs": "2"}, "should be from 1"),
    ],
)
def test_a_bad_call_is_refused_and_writes_nothing(walk, arguments, cause):
    with pytest.raises(InputError, match=cause):
        walk(**arguments)
    assert not any(Path().iterdir())


def test_a_new_experiments_function_has_the_signature_of_its_config(walk):
    parameters = inspect.signature(walk).parameters
    assert list(parameters)[:3] == ["config", "data", "seed"]
    assert (parameters["walkers"].default, parameters["walkers"].annotation) == (3, "int")


def test_the_signatures_for_editors_are_current():
    stub = Path(percept.__file__).with_suffix(".pyi").read_text(encoding="utf-8")
    assert stub == signatures.stub(), "run: python -m percept.signatures"


def test_importing_percept_loads_no_library():
    script = "import percept, sys; assert not {'numpy', 'pydantic', 'yaml'} & sys.modules.keys(); print(dir(percept))"
    assert b"'sweep_h'" in subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout


def test_an_edited_figure_keeps_its_text_as_text_and_the_callers_settings(walk):
    with matplotlib.rc_context({"font.size": 30, "pdf.fonttype": 3}):
        before = matplotlib.rcParams.copy()
        run = walk(label="first")
        figure = run.figure(run.figures[0])
        assert figure.axes[0].title.get_size() == 9
        figure.axes[0].set_xlabel("Edited", size=8)
        figure.savefig("edited.pdf")
        figure.savefig("edited.svg")
        with PdfPages("pages.pdf") as pages:
            pages.savefig(figure)
        assert dict.__eq__(matplotlib.rcParams, before)
    assert b">Edited</text>" in Path("edited.svg").read_bytes()
    for pdf in (Path("edited.pdf"), run.path / "figures" / "ends.pdf"):
        assert b"/FontFile2" in pdf.read_bytes()
        assert b"/Type3" not in pdf.read_bytes()
    with pytest.raises(InputError, match="it has ends"):
        run.figure("other")


def test_a_notebook_shows_the_finding_and_figures_even_of_a_grids_point(walk):
    point = walk(label="<b>", grid={"seed": [1]}).points[0]
    shown = point._repr_html_()
    assert "&lt;b&gt; reached" in shown
    assert "data:image/png;base64,iVBOR" in shown


def overlapping(first_call, second_call, monkeypatch, owner, name, patience):
    """The second call enters `name` while the first is inside, if it can, and leaves after the first has ended."""
    original, entered, first_done = getattr(owner, name), [threading.Event(), threading.Event()], threading.Event()

    def pausing(*arguments):
        is_first = not entered[0].is_set()
        entered[0 if is_first else 1].set()
        (entered[1] if is_first else first_done).wait(patience)
        return original(*arguments)

    monkeypatch.setattr(owner, name, pausing)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(first_call)
        first.add_done_callback(lambda _: first_done.set())
        assert entered[0].wait(60)
        pool.submit(second_call).result()
        first.result()


def test_runs_in_two_threads_leave_the_callers_blas_threads(walk, monkeypatch):
    tables = walk().experiment.part("tables")
    before = threadpool_info()
    if all(library["num_threads"] == 1 for library in before):
        pytest.skip("BLAS has one thread here anyway")
    overlapping(walk, walk, monkeypatch, tables, "tabulate", patience=60)
    assert threadpool_info() == before


def test_figures_in_two_threads_leave_the_callers_matplotlib_settings(walk, monkeypatch):
    from matplotlib.figure import Figure

    runs, before = [walk(label="a"), walk(label="b")], matplotlib.rcParams.copy()
    overlapping(
        lambda: percept.redraw(runs[0]), lambda: percept.redraw(runs[1]), monkeypatch, Figure, "subplots", patience=1
    )
    assert dict.__eq__(matplotlib.rcParams, before)
