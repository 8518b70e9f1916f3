"""Format 1 allowed line breaks and other control characters in names. They become spaces."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from percept.experiments.localize.sections import CONTROL_CHARACTER

if TYPE_CHECKING:
    import pandas as pd

    from percept.runner.stored import Run


def _on_one_line(value: Any) -> Any:
    if isinstance(value, dict):
        return {_on_one_line(key): _on_one_line(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_on_one_line(inner) for inner in value]
    return CONTROL_CHARACTER.sub(" ", value) if isinstance(value, str) else value


def settings(values: dict[str, Any], run: Run) -> dict[str, Any]:
    return _on_one_line(values)


def summary(values: dict[str, Any], run: Run) -> dict[str, Any]:
    return _on_one_line(values)


def table(name: str, frame: pd.DataFrame, run: Run) -> pd.DataFrame:
    return frame.replace(CONTROL_CHARACTER, " ", regex=True)
