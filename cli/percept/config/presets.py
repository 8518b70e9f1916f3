"""The commented YAML files that ship with percept."""

from importlib.resources import files


def presets(experiment: str) -> dict[str, str]:
    """The text of each preset of an experiment, by name: `stream`, `stream-map`, ..."""
    shipped = {file.name.removesuffix(".yaml"): file for file in files("percept_configs").iterdir()}
    return {
        name: shipped[name].read_text(encoding="utf-8")
        for name in sorted(shipped)
        if f"{name}-".startswith(f"{experiment}-")
    }
