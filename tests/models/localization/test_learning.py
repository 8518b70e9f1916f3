from dataclasses import replace

import jax
import numpy as np
import pytest

from percept_models import compiler
from percept_models.localization import life as life_module
from percept_models.localization.agents import Agent, table_bytes
from percept_models.localization.exact import exact_rewards
from percept_models.localization.learning import Learner, _play
from percept_models.localization.life import Life, group_width
from percept_models.localization.memory import newborn
from percept_models.localization.probe import Probe
from percept_models.localization.trials import BLOCK, draw
from percept_models.localization.world import Sensor, World
from tests.plain import localization as plain

TWO = World()
THREE = World((*TWO.sensors, Sensor("noise")), positions=9, reward_width=3)
FAILING = World((Sensor("visual", 3, fails_at=5000), Sensor("auditory", 5)))
PREFETCHED = World(TWO.sensors * 2, positions=17)
BOUNDS = ["student", "chebyshev", "bernstein"]
slow = pytest.mark.slow


def played(agent, world, trials, steps, life=BLOCK):
    """The actions, owners and passes of a newborn's first steps."""
    learner = Learner(agent, world)
    with jax.enable_x64():
        memory = jax.device_put(newborn(agent, world, life))
    _, log = learner.play(memory, learner.blank_log(memory), trials, range(steps))
    choices = learner.choices(log, trials)
    return [np.asarray(each)[0, ..., :steps] for each in (choices.actions, choices.owners, choices.passed)]


@pytest.mark.parametrize(
    ("agent", "world"),
    [
        *((Agent(rule, bound=bound), TWO) for rule in ["mos", "lus", "upper"] for bound in BOUNDS),
        (Agent("ucb1"), TWO),
        (Agent("ucb1", sensors=(1,)), TWO),
        (Agent("lus", power_set=True), THREE),
        pytest.param(Agent(bound="chebyshev", alpha=0.25), FAILING, marks=slow),
        pytest.param(Agent(), World(positions=75, reward_width=10), marks=slow),
        *(pytest.param(Agent("upper", (0,), bound=bound), TWO, marks=slow) for bound in BOUNDS),
        *(pytest.param(Agent(power_set=True, bound=bound), THREE, marks=slow) for bound in BOUNDS),
    ],
)
def test_choices_match_the_plain_version_for_20000_steps(agent, world):
    steps, trials = 20_000, draw(world, 7, range(1), 0)
    expected = plain.live(agent, world, *(np.asarray(part)[0, ..., :steps] for part in trials))
    for ours, theirs in zip(played(agent, world, trials, steps), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("world", [TWO, PREFETCHED], ids=["small", "prefetched"])
def test_compiler_hints_change_nothing(world, monkeypatch):
    trials = draw(world, 0, range(1), 0)
    hinted = played(Agent(), world, trials, 300)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr(compiler, "CACHED_BYTES", np.inf)
    _play.clear_cache()
    try:
        jax.tree.map(np.testing.assert_array_equal, hinted, played(Agent(), world, trials, 300))
    finally:
        _play.clear_cache()


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="the hint is for the CPU")
@pytest.mark.parametrize(
    ("agent", "world"),
    [
        (Agent(), TWO),
        (Agent(), PREFETCHED),
        (Agent("ucb1"), TWO),
        (Agent("lus", power_set=True), THREE),
        *(pytest.param(Agent(rule, bound=bound), TWO, marks=slow) for rule in ["lus", "upper"] for bound in BOUNDS),
        pytest.param(Agent(), World(positions=100), marks=slow),
    ],
)
def test_the_loop_compiles_to_one_kernel(agent, world, tmp_path):
    """XLA can drop the hint in silence. Its profiler then sees a kernel launched for each operation of each step."""
    trials, steps = draw(world, 0, range(1), 0), 2000
    played(agent, world, trials, 1)
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(tmp_path, profiler_options=options):
        played(agent, world, trials, steps)
    profile = jax.profiler.ProfileData.from_file(str(next(tmp_path.rglob("*.xplane.pb"))))
    events = [event for plane in profile.planes for line in plane.lines for event in line.events]
    assert any("fusion" in event.name for event in events), "the profiler no longer shows kernels"
    assert len(events) < steps / 2


@slow
@pytest.mark.parametrize(("sensors", "positions"), [(1, 2), (1, 1000), (2, 16), (2, 200), (3, 33), (6, 3), (16, 2)])
@pytest.mark.parametrize("rule", ["mos", "lus", "ucb1", "upper"])
def test_any_shape_of_world_compiles_and_matches_the_plain_version(rule, sensors, positions):
    world = World(tuple(Sensor(str(number), number) for number in range(sensors)), positions, 2)
    agent = Agent(rule, power_set=sensors < 7, bound=BOUNDS[positions % 3])
    trials, life = draw(world, 0, range(1), 0), 10**9 if positions % 2 else 500
    actions = played(agent, world, trials, 500, life)[0]
    expected = plain.live(agent, world, *(np.asarray(part)[0, ..., :500] for part in trials))[0]
    np.testing.assert_array_equal(actions, expected)


def test_runs_batched_as_for_a_gpu_equal_runs_played_alone(monkeypatch):
    life = Life(Agent(), TWO, 3000, with_observer=True, probe=Probe(TWO), ages=(2500,))
    (_, together, probed), (_, alone, probed_alone) = (replace(life, runs=r).run() for r in (range(2, 5), range(3, 4)))
    for batched, single in zip((*together, *probed), (*alone, *probed_alone), strict=True):
        np.testing.assert_array_equal(batched[1], single[0])
    assert (together.points[0] != together.points[1]).any()
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    assert group_width(Agent(), TWO, 3000) == 256
    assert group_width(Agent(), World(TWO.sensors * 2), 3000) == 3


def test_counts_do_not_depend_on_chunks_bins_or_length(monkeypatch):
    whole = Life(Agent(), FAILING, 80_000, bin_steps=7000).run().counts
    monkeypatch.setattr(life_module, "BLOCKS_PER_CHUNK", 1)
    life = Life(Agent(), FAILING, 70_000, bin_steps=700)
    state = life.start()
    for chunk in range(life.chunks):
        life.advance(state, chunk)  # must leave the state as it was
        state = jax.tree.map(np.asarray, life.advance(state, chunk))
    assert life.chunks == 3
    for fine, coarse in zip(state.counts, whole, strict=True):
        np.testing.assert_array_equal(fine.reshape(*fine.shape[:-1], 10, 10).sum(-1), coarse[..., :10])
    assert whole.owned.sum(axis=1).tolist() == [[7000] * 11 + [3000]]


def test_numeric_settings_do_not_recompile(caplog):
    Life(Agent(), TWO, 100).run()
    world = World((Sensor("touch", 1, fails_at=50), Sensor("noise")), reward_width=6)
    with jax.log_compiles():
        Life(Agent(alpha=0.3, rho=1), world, 300, bin_steps=7, seed=2**32 - 1, runs=range(5, 6)).run()
    assert "Compiling" not in caplog.text


@pytest.mark.parametrize("steps", [1000, 10**9])
@pytest.mark.parametrize(("agent", "world"), [(Agent(), TWO), (Agent("ucb1"), TWO), (Agent(), PREFETCHED)])
def test_the_stated_size_is_the_real_one_and_sums_cannot_overflow(agent, world, steps):
    memory = newborn(agent, world, steps)
    assert sum(table.nbytes for table in jax.tree.leaves(memory)) == table_bytes(agent, world, steps)
    assert np.iinfo(memory.triples[0].dtype).max >= 16 * steps


@slow
def test_means_have_not_drifted_after_30_million_steps():
    # With two positions single cells take in millions of rewards, of 1 or 2/3, which no float holds exactly.
    world, steps = World(positions=2, reward_width=3), 30_000_000
    memory, counts, _ = Life(Agent(), world, steps, bin_steps=10**6).run()
    for table in memory.triples:
        n, total, squares = np.asarray(table).sum(axis=(0, 1, 3), dtype=np.int64)
        assert (n, total, squares) == (steps, counts.points.sum(), 5 * total - 6 * steps)
    observer = Life(None, TWO, steps, bin_steps=10**6, with_observer=True).run().counts
    assert observer.observer_points.sum() / (4 * steps) == pytest.approx(exact_rewards(TWO).observer, abs=2e-4)
