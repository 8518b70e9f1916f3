from percept.runner.contract import Plan
from percept.runner.stored import load_run


def plan(config):
    return Plan(config, [], load_run(config.run, "walk").table("ends"), task_bytes=0)
