import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.localization.agents import Agent
from percept_models.localization.bounds import TABULATED, TOLERANCE
from percept_models.localization.decision import pick
from percept_models.localization.explanation import explain, explain_triples
from percept_models.localization.learning import Learner
from percept_models.localization.life import Life
from percept_models.localization.trials import draw
from percept_models.localization.world import Sensor, World
from tests.plain import localization as plain

JOINT = [(4, 2.5, 1.875), (1, 0.5, 0.25), (4, 1.5, 0.625), (2, 0, 0)]
VISUAL = [(40, 28, 22), (25, 17.5, 13.25), (10, 5.5, 3.625), (40, 28, 22)]
AUDITORY = [(10, 6, 4.5), (5, 2, 1.25), (20, 15.5, 13.125), (10, 6, 4.5)]


@pytest.mark.parametrize(
    ("bound", "ends"),
    [("student", [0.2452, 1.0048]), ("chebyshev", [-0.1656, 1.4156]), ("bernstein", [-2.2904, 3.5404])],
)
def test_worked_intervals(bound, ends):
    decision = explain_triples(Agent(bound=bound), World(), JOINT, [VISUAL, AUDITORY])
    assert decision.joint[0] == pytest.approx(ends, abs=5e-5)


@pytest.mark.parametrize(
    ("rule", "first_value", "first_owner", "best"),
    [("mos", 0.7833, "auditory", 0), ("lus", 0.7661, "visual", 1)],
)
def test_worked_decision(rule, first_value, first_owner, best):
    decision = explain_triples(Agent(rule), World(), JOINT, [VISUAL, AUDITORY])
    assert decision.passed.tolist() == [[True, True, True, False], [True, True, False, False]]
    assert decision.values == pytest.approx([first_value, 0.7698, 0.5448, 0], abs=5e-5)
    assert decision.owners == [first_owner, "visual", "joint", "joint"]
    assert decision.best == [best]
    assert decision.joint[1].tolist() == [-np.inf, np.inf]


def test_touching_intervals_pass_and_the_earliest_source_wins_a_tie():
    # Half-lengths of 1/3 and 1/6 between means of 0 and 1/2: no float holds either exactly.
    joint, pooled = [(9, 0, 0)] * 4, [(45, 18, 18), (45, 18.25, 18.0625)] * 2
    decision = explain_triples(Agent(bound="chebyshev", alpha=0.25), World(), joint, [pooled, pooled])
    assert decision.passed[0, :2].tolist() == [True, False]
    blank = [(0, 0, 0)] * 4
    assert explain_triples(Agent("lus"), World(), blank, [blank, blank]).owners == ["visual"] * 4


rewards = st.lists(st.integers(0, 3), max_size=8)
four_actions = st.lists(st.tuples(rewards, rewards, rewards), min_size=4, max_size=4)


@given(
    four_actions,
    st.sampled_from(["mos", "lus"]),
    st.sampled_from(["student", "chebyshev", "bernstein"]),
    st.sampled_from([0.1, 0.25, 0.8]),
)
def test_any_decision_follows_the_plain_formulas(samples, rule, bound, alpha):
    triples = np.array([[(len(r), sum(r), np.dot(r, r)) for r in action] for action in samples], int)
    joint, pooled = triples[:, 0], [triples[:, 0] + triples[:, 1], triples[:, 0] + triples[:, 2]]
    agent, world = Agent(rule, bound=bound, alpha=alpha), World(reward_width=3)
    decision = explain_triples(agent, world, joint / [1, 3, 9], [source / [1, 3, 9] for source in pooled])
    values, owners, passed = plain.evaluate(agent, 3, joint.T, [source.T for source in pooled])
    assert decision.values == pytest.approx(values)
    assert decision.owners == [agent.owners(world)[owner] for owner in owners]
    assert decision.passed.tolist() == np.array(passed).tolist()
    assert (decision.values <= decision.joint[:, 1] + 1e-9).all()


def test_counts_beyond_the_t_table_barely_widen_an_interval():
    n = 1000 * TABULATED
    decision = explain_triples(Agent("upper"), World(), [(n, n / 2, n / 2)] * 4, [])
    assert decision.joint[0, 1] - 0.5 == pytest.approx(1.6448537 * 0.5 / np.sqrt(n), rel=6e-5)


@pytest.mark.parametrize("top", [0.0, 0.5, np.inf])
def test_luck_spreads_evenly_over_tied_actions_and_never_over_padding(top):
    values = np.where(np.isin(np.arange(16), [1, 4, 9, 14]), top, 0.0)
    values[10:] = -1
    luck = ((np.arange(60) + 0.5) / 60 * 2**32).astype(np.uint32)
    with jax.enable_x64():
        picks = jax.jit(jax.vmap(pick, (None, 0)))(values, luck)
    actions, counts = np.unique(picks, return_counts=True)
    assert actions.tolist() == ([1, 4, 9] if top else list(range(10)))
    assert len(set(counts)) == 1


@given(
    st.floats(0, 1e6), st.lists(st.sampled_from([0, 1e-13, 3e-11, 1e-8, 0.5]), min_size=16, max_size=16), st.booleans()
)
def test_near_ties_are_broken_as_the_formula_says(top, shortfalls, is_round):
    values, luck = np.maximum((round(top) if is_round else top) - np.array(shortfalls), 0), np.uint32(3 << 30)
    best = np.flatnonzero(values >= values.max() - TOLERANCE)
    with jax.enable_x64():
        assert jax.jit(pick)(values, luck) == best[3 * len(best) // 4]


def test_a_tie_across_a_round_number_is_still_a_tie():
    with jax.enable_x64():
        assert jax.jit(pick)(np.r_[4 - 1e-15, 4, np.zeros(14)], np.uint32(0)) == 0


def test_an_explanation_foretells_the_next_step():
    agent, world = Agent(), World()
    memory, trials = Life(agent, world, 20_000).run().memory, draw(world, 1, range(1), 0)
    decision = explain(agent, world, memory, np.asarray(trials.readings)[0, :, 0])
    learner = Learner(agent, world)
    _, log = learner.play(memory, learner.blank_log(memory), trials, range(1))
    action, _, owner, passed = (np.asarray(x)[0, ..., 0] for x in learner.choices(log, trials))
    assert decision.best == [action]
    assert decision.columns()["owner"][action] == agent.owners(world)[owner]
    assert decision.passed[:, action].tolist() == passed.tolist()
    with pytest.raises(ValueError, match="from 0 to 29"):
        explain(agent, world, memory, [3, 30])


def test_sources_are_ordered_by_size_and_then_by_sensor():
    world = World((Sensor("v", 3), Sensor("a", 5), Sensor("n")))
    assert Agent(power_set=True).owners(world) == ["v", "a", "n", "v+a", "v+n", "a+n", "joint"]
