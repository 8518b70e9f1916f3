from pydantic import Field

from percept.config.schema import Count, InputPath, Many, RunConfig, Settings


class Data(Settings):
    path: InputPath | None = None


class Leg(Settings):
    name: str = "left"
    length: float = 1.0


class Config(RunConfig):
    walkers: Count = 3
    steps: Count = 4
    drift: float = Field(0.0, title="Drift (m per step)")
    label: str | None = None
    legs: Many[Leg] = [Leg(), Leg(name="right")]  # noqa: RUF012
    models: Many[str] = Field([])
    shoes: bool = True
    laces: Leg = Leg()
    data: Data = Data()
