"""The commands, and the exit status of each kind of failure."""

from typing import Annotated, Any

from typer import Exit, Option, Typer
from typer.core import TyperGroup

from percept.catalogue import experiments
from percept.commands import runs
from percept.commands.experiment import command_for
from percept.commands.fetch import fetch
from percept.commands.guide import help_for, place_in_help
from percept.commands.inspect import inspect
from percept.errors import PerceptError


class ExplainingGroup(TyperGroup):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, Typer would expand even a quoted glob such as "raw/*.csv". percept expands its own.
        options["windows_expand_args"] = False
        return super().main(*arguments, **options)

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=place_in_help)

    def invoke(self, ctx: Any) -> Any:
        from percept.report.terminal import say

        try:
            return super().invoke(ctx)
        except PerceptError as error:
            say(f"Error: {error}")
            raise Exit(error.exit_status) from None
        except KeyboardInterrupt as interruption:
            say(str(interruption) or "Interrupted before any work was done.")
            raise Exit(130) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            say(f"Error: {error}")
            raise Exit(1) from None


app = Typer(
    cls=ExplainingGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"percept {version('percept')}")
        raise Exit


@app.callback()
def percept(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Models of perception: magnitude reproduction, multisensory learning and auditory streaming."""


for experiment in experiments().values():
    app.command(experiment.name, **help_for(experiment.name, experiment.about))(command_for(experiment))
app.command(**help_for("inspect", inspect.__doc__))(inspect)
app.command(**help_for("fetch", fetch.__doc__))(fetch)
app.add_typer(runs.app, name="runs", **help_for("runs", runs.ABOUT))
