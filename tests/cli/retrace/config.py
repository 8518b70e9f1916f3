from percept.config.schema import InputPath, RunConfig


class Config(RunConfig):
    run: InputPath | None = None
