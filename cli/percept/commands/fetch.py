"""`percept fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="The data set: tsfasman2022.")],
    networks: Annotated[bool, Option("--networks", help="Also make a training run of the published networks.")] = False,
    source: Annotated[str | None, Option("--from", metavar="URL|DIR", help="A copy of the authors' files.")] = None,
    out: Annotated[Path | None, Option("--out", metavar="DIR", help="Where to write. Default: data/NAME.")] = None,
) -> None:
    """Download a paper's trials, check their hashes and convert them."""
    from percept import fetching
    from percept.report.terminal import show
    from percept.runner.directory import command_line, shown

    fetched = fetching.fetch(name, networks=networks, source=source, out=out)
    show(f"Wrote {shown(fetched.trials)}.\n\n{fetched.credit}\n")
    show(f"To train on the trials:\n  {command_line(['percept', 'train', '--data', shown(fetched.trials)])}")
    if fetched.run:
        command = command_line(["percept", "sweep-h", "--run", shown(fetched.run.path)])
        show(f"To use the published networks:\n  {command}")
