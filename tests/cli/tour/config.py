from percept.config.schema import RunConfig


class Config(RunConfig):
    pass
