"""The command that every experiment gets."""

import inspect
import sys
from collections.abc import Callable
from contextlib import nullcontext

from percept.catalogue import Experiment
from percept.commands import options
from percept.runner.painter import second_painter


def command_for(experiment: Experiment) -> Callable[..., None]:
    def command(
        config: options.Config = None,
        data: options.Data = None,
        run: options.RunName = None,
        model: options.Model = None,
        quick: options.Quick = False,
        assignments: options.Set = None,
        grid: options.Grid = None,
        seed: options.Seed = None,
        out: options.Out = None,
        jobs: options.Jobs = None,
        cluster: options.Cluster = None,
        dry_run: options.DryRun = False,
        as_json: options.Json = False,
    ) -> None:
        with nullcontext() if dry_run else second_painter(experiment.name, jobs) as painter:
            from percept.commands.output import show_estimate, show_run
            from percept.runner import launch
            from percept.runner.directory import command_line
            from percept.runner.job import Options
            from percept.runner.own_models import GivenModels
            from percept.runner.planning import Request

            entries = options.overrides(assignments, grid, data=data, run=run, seed=seed, quick=quick or None)
            request = Request(config, entries, GivenModels(model or ()))
            typed = command_line(["percept", *sys.argv[1:]])
            how = Options(out and out.expanduser(), jobs, cluster, command=typed, painter=painter)
            if dry_run:
                show_estimate(launch.estimate(experiment, request, how), as_json)
            else:
                show_run(launch.start(experiment, request, how), as_json)

    # Typer reads the signature, so leaving a parameter out of it leaves the option out of the command.
    absent = {"data", "run", "quick"} - {experiment.source, *experiment.options}
    if not experiment.model_class:
        absent.add("model")
    signature = inspect.signature(command)
    offered = [parameter for name, parameter in signature.parameters.items() if name not in absent]
    command.__signature__ = signature.replace(parameters=offered)  # type: ignore[attr-defined]
    return command
