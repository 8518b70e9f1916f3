"""How `percept --help` lays out the commands: by model, in the order of use, each with an example."""

from typing import TypedDict

GROUPS = {
    "Start here": {
        "inspect": "--data trials.csv",
        "fetch": "tsfasman2022",
    },
    "Magnitude reproduction: observer models": {
        "fit": "--data trials.csv",
        "crossval": "--data trials.csv",
    },
    "Magnitude reproduction: the S-CTRNN": {
        "train": "--data trials.csv",
        "sweep-h": "--set reference=control",
        "dynamics": "--run runs/my-training",
        "recover": "--run runs/my-training",
    },
    "Multisensory learning: MOS and LUS": {"localize": "localize-development"},
    "Auditory streaming": {"stream": "stream-buildup"},
    "All models": {
        "reproduce": "--quick",
        "runs": "list",
    },
}
ORDER = [name for group in GROUPS.values() for name in group]


class Help(TypedDict):
    help: str
    short_help: str
    rich_help_panel: str


def place_in_help(command: str) -> int:
    return ORDER.index(command) if command in ORDER else len(ORDER)


def help_for(command: str, about: str | None) -> Help:
    group = next((title for title, commands in GROUPS.items() if command in commands), "Further experiments")
    example = f"percept {command} {GROUPS.get(group, {}).get(command, '')}".strip()
    return Help(help=f"{about}\n\nExample: {example}", short_help=f"\b\n{about}\n$ {example}", rich_help_panel=group)
