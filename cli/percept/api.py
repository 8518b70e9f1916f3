"""The Python API. Each experiment is a function of the same form, made from its folder."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from percept.catalogue import Experiment
from percept.config.draft import ConfigSource
from percept.runner import launch
from percept.runner.drawing import write_report
from percept.runner.job import Estimate, Options
from percept.runner.keywords import PathLike, as_paths, python_request
from percept.runner.own_models import GivenModels
from percept.runner.stored import Run, load_run
from percept.signatures import docstring, signature


@cache
def function_for(experiment: Experiment) -> Callable[..., Run | Estimate]:
    def run_experiment(
        config: ConfigSource = None,
        *,
        out: PathLike | None = None,
        jobs: int | None = None,
        cluster: object = None,
        dry_run: bool = False,
        quiet: bool = False,
        **settings: object,
    ) -> Run | Estimate:
        options = Options(Path(out).expanduser() if out else None, jobs, cluster, quiet)
        with python_request(config, settings) as request:
            if dry_run:
                return launch.estimate(experiment, request, options)
            return launch.start(experiment, request, options)

    run_experiment.__name__ = run_experiment.__qualname__ = experiment.function_name
    run_experiment.__doc__ = docstring(experiment)
    run_experiment.__signature__ = signature(experiment)  # type: ignore[attr-defined]
    return run_experiment


def resume(
    run: PathLike,
    *,
    jobs: int | None = None,
    cluster: object = None,
    quiet: bool = False,
    models: Sequence[object] = (),
    model_files: PathLike | Sequence[PathLike] = (),
) -> Run:
    """Finish an interrupted or failed run, keeping the work that it has done.

    Give again any of your own `models` that it was given as objects, and any of its `model_files` that has moved.
    """
    given = GivenModels(as_paths(model_files), [model for model in models if not isinstance(model, str)])
    return launch.resume(run, Options(None, jobs, cluster, quiet), given)


def redraw(run: PathLike) -> Path:
    """Draw a complete run's figures and report again from its tables. Returns the report's path."""
    stored = load_run(run)
    stored.verify()
    for part in stored.parts.values():
        write_report(part)
    return write_report(stored)
