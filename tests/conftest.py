import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Compiled kernels are shared between test processes, but not with the user's own cache.
os.environ.setdefault("PERCEPT_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "percept"))
os.environ.pop("PERCEPT_RUNS", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")
# Hypothesis also draws on the constants in whichever of our modules have been imported so far. A test's examples
# would then depend on the tests that happened to run before it, so it is left with its empty starting set.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data, which is not part of the project."""
    folder = os.environ.get("PERCEPT_REFERENCE_DATA")
    if not folder:
        pytest.skip("PERCEPT_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Run a command in this process: `cli("train", "--set", "networks=0").exit_code`."""
    from typer.testing import CliRunner

    from percept.commands.app import app

    return lambda *words: CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
