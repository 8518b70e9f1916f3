"""S-CTRNN training against textbook JAX: python -m benchmarks.sctrnn [TRIALS.csv]

Times the whole default commands, then the kernels on one core. Without a file, the study is the synthetic one.
"""

import sys
from pathlib import Path

from benchmarks.processes import experiment, scratch_folder
from benchmarks.timing import pin_to_one_core, side_by_side

ROUNDS, EPOCHS = 4, 50
SQUARE = 1024
"""The side of the matrices whose product measures the core's peak rate."""


def time_commands(data):
    """Leaves this process on one core."""
    train = ["train", *(f"--data={path}" for path in data)]
    times = {"train, cold cache": experiment(*train), "train, warm cache": experiment(*train)}
    times["sweep-h, cold cache"] = experiment("sweep-h", "--run", times["train, warm cache"].out)
    pin_to_one_core()
    return times | {"train, warm, one core": experiment(*train)}


def time_kernels(run):
    """CPU seconds per epoch of the paper's recipe, and percept's share of the peak rate."""
    import jax
    import numpy as np

    from percept.networks.placement import trial_arrays
    from percept.networks.run import TrainingRun
    from percept_models.sctrnn.network import STEPS, initial_network
    from percept_models.sctrnn.training import PAPER, Training
    from tests.plain import sctrnn as plain

    jax.config.update("jax_cpu_enable_async_dispatch", False)
    stored = TrainingRun.load(str(run), "train")
    trials, cells = stored.ensemble.placement.placed(trial_arrays(stored.study.trials)), len(stored.study.cells)
    training = Training(trials, cells, 0, ((0,),), PAPER._replace(steps=EPOCHS))
    network, on_device = initial_network(0, training.units, cells), jax.device_put(trials)
    square, product = jax.device_put(np.ones((SQUARE, SQUARE), np.float32)), jax.jit(lambda each: each @ each)

    def textbook():
        state = network, plain.ADAM.init(network), jax.random.key(0)
        for _ in range(EPOCHS):
            state = plain.textbook_epoch(*state, on_device)
        jax.block_until_ready(state)

    def ours():
        state = training.start()
        for chunk in range(training.chunks):
            state = training.advance(state, chunk)

    contenders = {"textbook": textbook, "percept": ours, "peak": lambda: product(square).block_until_ready()}
    seconds = side_by_side(contenders, ROUNDS)
    # Each weight is multiplied and added in three products: forward, backward, and for its gradient.
    weights = training.units * (training.units + 4) + 2
    operations = 3 * 2 * weights * (STEPS - 1) * len(trials.cell) * EPOCHS
    peak_rate = 2 * SQUARE**3 / seconds["peak"]
    return seconds["textbook"] / EPOCHS, seconds["percept"] / EPOCHS, operations / seconds["percept"], peak_rate


def main(data):
    with scratch_folder():
        commands = time_commands(data)
        textbook, ours, rate, peak_rate = time_kernels(commands["train, warm cache"].out)
    ten_networks = 10 * 15_000 * textbook
    print(f"Data: {data[0] if data else 'the synthetic study'}")
    print(
        f"An epoch on one core: textbook {textbook * 1e3:.2f} ms, percept {ours * 1e3:.2f} ms, {textbook / ours:.2f}x"
    )
    print(f"percept runs at {rate / 1e9:.0f} GFLOP/s, {rate / peak_rate:.0%} of the peak of {peak_rate / 1e9:.0f}")
    print(f"Ten textbook networks, from the best of {ROUNDS} rounds of {EPOCHS} epochs: {ten_networks:,.0f} CPU s\n")
    print(f"{'':24}{'CPU s':>8}{'wall s':>8}{'peak MB':>9}{'less CPU':>10}")
    for name, (wall, cpu, memory, *_) in commands.items():
        ratio = f"{ten_networks / cpu:9.0f}x" if name.startswith("train") else ""
        print(f"{name:24}{cpu:8.1f}{wall:8.1f}{memory:9.0f}{ratio}")


if __name__ == "__main__":
    main([Path(path).resolve() for path in sys.argv[1:2]])
