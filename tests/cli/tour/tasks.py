from percept.runner.contract import Part, Plan


def plan(config):
    parts = [
        Part("out", "walk", "walk", {"drift": 1}),
        Part("measured", "retrace", "retrace", builds_on="out"),
        Part("back", "walk", "walk", {"drift": -1}),
    ]
    return Plan(config, [], None, task_bytes=0, parts=parts)
