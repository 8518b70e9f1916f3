import shutil
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

import percept


@pytest.fixture
def upstream(reference_data):
    return reference_data / "tsfasman2022/upstream"


@pytest.fixture
def server(upstream, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=upstream)) as served:
        Thread(target=served.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{served.server_port}"
        served.shutdown()


def test_a_download_gives_the_published_trials(cli, server, upstream):
    for _ in range(2):
        result = cli("fetch", "tsfasman2022", "--from", server)
        assert "percept train --data data/tsfasman2022/trials.csv" in result.stdout
    assert "10.1371/journal.pone.0273643" in result.stdout
    assert Path("data/tsfasman2022/trials.csv").read_bytes() == upstream.with_name("trials.csv").read_bytes()


def test_a_failed_download_leaves_nothing(cli, server):
    result = cli("fetch", "tsfasman2022", "--from", f"{server}/elsewhere")
    assert (result.exit_code, "HTTP 404" in result.stderr) == (1, True)
    assert not Path("data").exists()


def test_a_changed_file_is_refused(upstream):
    shutil.copytree(upstream / "human_data", "copy/human_data", copy_function=shutil.copyfile)
    Path("copy/human_data/human.npy").write_bytes(b"changed")
    with pytest.raises(percept.InputError, match=r"human\.npy is not the published file"):
        percept.fetch("tsfasman2022", source="copy")


def test_nothing_is_overwritten(upstream):
    Path("trials.csv").write_text("mine")
    with pytest.raises(percept.InputError, match="holds something else"):
        percept.fetch("tsfasman2022", source=upstream, out=".")
    assert Path("trials.csv").read_text() == "mine"


@pytest.mark.parametrize("words", [["other"], ["tsfasman2022", "--from", "nowhere"], ["tsfasman2022", "--from", "."]])
def test_bad_arguments(cli, words):
    assert cli("fetch", *words).exit_code == 2


def test_the_published_networks_become_a_training_run(upstream):
    run = percept.fetch("tsfasman2022", networks=True, source=upstream, out="paper").run
    assert np.load(run.path / "networks.npz")["initial_states"].shape == (10, 75, 25)
    assert (run.summary["r"], run.summary["rmse"]) == pytest.approx((0.982, 0.044), abs=0.003)
