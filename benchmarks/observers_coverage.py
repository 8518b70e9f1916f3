"""How often the 95% intervals of `percept fit` cover the truth in simulated cells. Not a timing."""

import numpy as np

from percept_models.observers import OBSERVERS, Fitter, Trials

CELLS = 400
# True values are drawn evenly, on each parameter's search scale, from the range that fits to people mostly span.
TYPICAL = {
    "slope": (0.4, 0.95),
    "wm": (0.08, 0.3),
    "width": (0.12, 0.6),
    "memory": (0.1, 0.7),
    "v": (0.4, 4),
    "q": (0.03, 2),
    "gain": (0.85, 1.15),
    "noise": (0.06, 0.22),
    "power": (0.2, 0.8),
}


def coverage(fitter, trials, cells=CELLS, seed=0):
    random = np.random.default_rng([seed, trials])
    low, high = fitter.space.to_search(np.array([TYPICAL[name] for name in fitter.parameters]).T)
    truth = fitter.space.from_search(random.uniform(low, high, (cells, len(low))))
    designs = [Trials.of(each, each) for each in random.choice(np.linspace(6, 14, 11), (cells, trials))]
    fits = fitter.fit(fitter.simulate(truth, designs, random.spawn(cells)))
    return dict(zip(fitter.parameters, ((fits.low <= truth) & (truth <= fits.high)).mean(0), strict=True))


def main():
    for name, observer in OBSERVERS.items():
        for trials in (100, 400):
            shares = coverage(Fitter(observer), trials)
            print(f"{name:13}{trials:4} trials ", "  ".join(f"{key} {share:.1%}" for key, share in shares.items()))


if __name__ == "__main__":
    main()
