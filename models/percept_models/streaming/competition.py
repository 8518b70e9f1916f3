"""Three competing populations with adaptation and noise (Rankin, Sussman & Rinzel, 2015), as in the authors' code.

Units A and B sit at the two tones, and M midway. One stream is heard while M is the more active. Times are in ms.
"""

from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, UInt16
from numpy.typing import NDArray

from percept_models.compiler import as_one_kernel, vector_kernel
from percept_models.streaming.phases import Design, Phases, from_onsets

STEP_MS = 5.0
SMOOTHING = 101
"""Steps over which the read-out is averaged, centred on its own."""
BLOCK_STEPS = 1000
TILE_TRIALS = 64
"""Trials that are simulated together, at every separation."""


class Circuit(NamedTuple):
    be: float
    """Strength of recurrent excitation."""
    kappa: float
    """Strength of the slow depression of that excitation."""
    g: float
    """Strength of adaptation."""
    gamma: float
    """SD of the noise."""
    ip: float
    """Strength of the input."""
    sp: float
    """Spread of the input, in semitones."""
    si: float
    """Spread of inhibition, in semitones."""


PUBLISHED = {
    "local": Circuit(be=0.7, kappa=0.0, g=0.065, gamma=0.08, ip=0.525, sp=4.0, si=6.0),
    "global": Circuit(be=0.85, kappa=0.25, g=0.065, gamma=0.075, ip=0.47, sp=4.25, si=100.0),
}
PUBLISHED_SOA_MS = 125.0


class Units(NamedTuple):
    """The units are A, M and B, in that order."""

    r: Float[Array, "unit separation trial"]
    """Firing rate."""
    a: Float[Array, "unit separation trial"]
    """Adaptation."""
    e: Float[Array, "unit separation trial"]
    """Recurrent excitation."""
    d: Float[Array, "unit separation trial"]
    """What slow depression leaves of it."""
    x: Float[Array, "unit 1 trial"]
    """Noise, which all separations share."""


def at_rest(r_middle: NDArray, separations: int) -> Units:
    """The state at the first tone, given each trial's rate of M."""
    r = np.zeros((3, separations, len(r_middle)), r_middle.dtype)
    r[1] = r_middle
    return Units._make([r, np.zeros_like(r), r + 0.3, np.ones_like(r), np.zeros_like(r[:, :1])])


def inhibition(circuit: Circuit, df: NDArray) -> Float[NDArray, "source unit separation 1"]:
    """The weights of J. M inhibits A and B twice as strongly as they inhibit it."""
    near, far = (np.exp(-(z**2) / (2 * circuit.si**2)) for z in (df / 2, df))
    itself = np.ones_like(df)
    return np.array([[itself, near, far], [2 * near, itself, 2 * near], [far, near, itself]])[..., None]


def tuning(circuit: Circuit, df: NDArray) -> Float[NDArray, "tone unit separation 1"]:
    """The weights of I: how strongly tones A and B drive each unit."""
    itself, near, far = (circuit.ip * np.exp(-z / circuit.sp) for z in (0 * df, df / 2, df))
    return np.array([[itself, near, far], [far, near, itself]])[..., None]


def pulses(steps: int, soa_ms: float) -> Float[NDArray, "step tone"]:
    """pA and pB: each tone's sharp onset response, and its slower tail."""
    t = STEP_MS * np.arange(steps)
    s = np.stack([t % (2 * soa_ms), (t - soa_ms) % (4 * soa_ms)], axis=1)
    return (s / 15) ** 2 * np.exp(2 - 2 * s / 15) + (s / 82.5) ** 2 * np.exp(2 - 2 * s / 82.5) / 6


def step(units: Units, circuit: Circuit, weights: Array, drive: Array, noise: Array) -> Units:
    """One Euler step, with every right-hand side taken from the old state. `drive` is I."""
    r, a, e, d, x = units
    j = weights[0] * r[:1] + weights[1] * r[1:2] + weights[2] * r[2:]
    u = circuit.be * d * e - 0.3 * j - circuit.g * a + drive + x
    return Units(
        r=r + STEP_MS / 10 * (1 / (1 + jnp.exp(12 * (0.2 - u))) - r),
        a=a + STEP_MS / 1400 * (r - a),
        e=e + STEP_MS / 70 * (r - e),
        d=d + STEP_MS / 3000 * (1 - circuit.kappa * r - d),
        x=0.95 * x + circuit.gamma * 0.1**0.5 * noise,
    )


class _Carried(NamedTuple):
    units: Units
    recent: Float[Array, "smoothing separation trial"]
    """The latest read-outs, before smoothing."""


def _normal(bits: UInt16[Array, "..."]) -> Array:
    """65,536 equally likely quantiles. NumPy's own normals would take longer than the model that they drive."""
    return 2**0.5 * lax.erf_inv((bits.astype(jnp.float32) - 32767.5) / 32768)


@vector_kernel
def _block(
    carried: _Carried, circuit: Circuit, weights: Array, gains: Array, tones: Array, in_trial: Array, bits: Array
) -> tuple[_Carried, Bool[Array, "step separation trial"]]:
    """Whether two streams are heard, half a smoothing window before each of the block's steps."""

    def advance(units: Units, now: tuple[Array, Array, Array]) -> tuple[Units, Array]:
        (p_a, p_b), counts, noise = now
        lead_of_m = units.r[1] - (units.r[0] + units.r[2]) / 2
        return step(units, circuit, weights, gains[0] * p_a + gains[1] * p_b, noise), counts * lead_of_m

    def slide(total: Array, change: tuple[Array, Array]) -> tuple[Array, Array]:
        total = total + (change[0] - change[1])
        return total, total < 0

    # Two steps a turn let XLA alternate between two copies of the state, and `as_one_kernel` spares it dispatching
    # each operation: together they give about 1.4 times the steps per second.
    inputs = (tones, in_trial, _normal(bits))
    units, lead = as_one_kernel(partial(lax.scan, advance, unroll=2), carried.units, inputs)
    leaving = jnp.concatenate([carried.recent, lead[:-SMOOTHING]])
    _, two = as_one_kernel(partial(lax.scan, slide), carried.recent.sum(0), (lead, leaving))
    return _Carried(units, lead[-SMOOTHING:]), two


def _switches(circuit: Circuit, design: Design, rng: np.random.Generator) -> tuple[NDArray, ...]:
    """The step, separation, trial and percept of every change in one tile of trials, in order of time."""
    df, steps, lag = np.array(design.semitones, float), round(design.trial_s * 1000 / STEP_MS), SMOOTHING // 2
    padded = -(-(steps + lag) // BLOCK_STEPS) * BLOCK_STEPS
    weights, gains = inhibition(circuit, df).astype(np.float32), tuning(circuit, df).astype(np.float32)
    tones, in_trial = pulses(padded, design.soa_ms).astype(np.float32), (np.arange(padded) < steps).astype(np.float32)
    units = at_rest(rng.uniform(0.2, 0.7, TILE_TRIALS).astype(np.float32), len(df))
    carried = _Carried._make([units, np.zeros((SMOOTHING, len(df), TILE_TRIALS), np.float32)])
    constants = Circuit._make(map(np.float32, circuit)), weights, gains
    found, before = [], np.zeros(len(df) * TILE_TRIALS, bool)
    for first in range(0, padded, BLOCK_STEPS):
        bits = rng.bit_generator.random_raw(BLOCK_STEPS * 3 * TILE_TRIALS // 4).view(np.uint16)
        now = slice(first, first + BLOCK_STEPS)
        carried, heard = _block(carried, *constants, tones[now], in_trial[now], bits.reshape(BLOCK_STEPS, 3, 1, -1))
        skipped = max(lag - first, 0)
        two = np.asarray(heard).reshape(BLOCK_STEPS, -1)[skipped : steps + lag - first]
        changes = np.empty_like(two)
        np.not_equal(two[1:], two[:-1], out=changes[1:])
        changes[0], before = (two[0] != before) | (first == 0), two[-1]
        row, lane = np.divmod(np.flatnonzero(changes), two.shape[1])
        found.append((first + skipped - lag + row, *np.divmod(lane, TILE_TRIALS), two[row, lane]))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def simulate(circuit: Circuit, design: Design, rng: np.random.Generator, trials: int) -> Phases:
    """Synthetic reports, not yet cleaned: `trials` trials at each separation."""
    tiles = []
    for first in range(0, trials, TILE_TRIALS):
        when, separation, trial, two = _switches(circuit, design, rng)
        wanted = first + trial < trials
        tiles.append((separation[wanted] * trials + first + trial[wanted], two[wanted], when[wanted]))
    trial, two, when = map(np.concatenate, zip(*tiles, strict=True))
    order = np.argsort(trial, kind="stable")
    return from_onsets(trial[order], trial[order] // trials, two[order], when[order] * STEP_MS / 1000, design.trial_s)
