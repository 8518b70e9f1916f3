"""MOS/LUS and their rivals in NumPy, one step at a time, straight from the formulas."""

from collections import defaultdict
from functools import cache

import numpy as np
from scipy.special import ndtr, stdtrit

EQUAL = 1e-12


@cache
def t_quantiles(alpha, counts):
    return stdtrit(np.maximum(np.arange(counts) - 1, 1), 1 - alpha / 2)


def interval(triple, bound, alpha, width, counts=2**15):
    """Mean and half-length, as rewards, of triples that are kept in whole points."""
    count, total, squares = triple
    known = count >= (2 if bound == "student" else 1)
    n = np.where(known, count, 2)
    variance = np.maximum(n * squares - total**2, 0) / (n * width) ** 2
    if bound == "student":
        half = t_quantiles(alpha, counts)[n] * np.sqrt(variance / (n - 1))
    elif bound == "chebyshev":
        half = 0.5 / np.sqrt(n * alpha)
    else:
        log = np.log(3 / alpha)
        half = np.sqrt(2 * variance * log / n) + 3 * log / n
    return total / (n * width), np.where(known, half, np.inf)


def evaluate(agent, width, joint, pooled):
    """Each action's value and owner, and who passed for it."""
    n, total, _ = joint
    owner = np.full(len(n), len(pooled))
    if agent.rule == "ucb1":
        tried = np.maximum(n, 1)
        bonus = np.sqrt(agent.rho * np.log(max(n.sum(), 1)) / tried)
        return np.where(n > 0, total / (tried * width) + bonus, np.inf), owner, []
    joint_mean, joint_half = interval(joint, agent.bound, agent.alpha, width)
    joint_high = joint_mean + joint_half
    value, best, passed = joint_high, np.zeros(len(n)), []
    for source, triple in enumerate(pooled):
        residual_mean, residual_half = interval(triple - joint, agent.bound, agent.alpha, width)
        passes = np.abs(residual_mean - joint_mean) <= residual_half + joint_half + EQUAL
        mean, half = interval(triple, agent.bound, agent.alpha, width)
        merit = mean + half if agent.rule == "mos" else -half
        chosen = passes & ((owner == len(pooled)) | (merit > best + EQUAL))
        value = np.where(chosen, mean + half, value)
        best, owner = np.where(chosen, merit, best), np.where(chosen, source, owner)
        passed.append(passes)
    owner = np.where(joint_high + EQUAL < value, len(pooled), owner)
    return np.minimum(value, joint_high), owner, passed


def live(agent, world, targets, readings, luck):
    """The action, its owner and who passed for it at every step. `readings` is [sensor, step]."""
    spaces = [agent.joint(world), *agent.sources(world)]
    tables = [defaultdict(lambda: np.zeros((3, world.positions), np.int64)) for _ in spaces]
    actions, owners, passes = [], [], []
    for target, seen, draw in zip(targets.tolist(), readings.T.tolist(), luck.tolist(), strict=True):
        rows = [table[tuple(seen[s] for s in space)] for table, space in zip(tables, spaces, strict=True)]
        value, owner, passed = evaluate(agent, world.reward_width, rows[0], rows[1:])
        best = np.flatnonzero(value >= value.max() - EQUAL)
        action = int(best[draw * len(best) >> 32])
        points = max(0, world.reward_width - abs(action - target))
        for row in rows:
            row[:, action] += (1, points, points**2)
        actions.append(action)
        owners.append(owner[action])
        passes.append([source[action] for source in passed])
    return np.array(actions), np.array(owners), np.array(passes, bool).T


def probe(policy, variances, conflict):
    """SD, weight of the first sensor, and switching index of a policy [v, a, answer], one trial at a time."""
    positions = len(policy)
    line, places = np.arange(positions), range(positions // 3, positions - positions // 3)

    def readings(place, variance):
        return np.diff([0, *ndtr((line[:-1] + 0.5 - place) / np.sqrt(variance)), 1])

    def moments(chances):
        mean = chances @ line
        return mean, chances @ (line - mean) ** 2

    def answers(x, d):
        return np.einsum("v,a,var->r", readings(x + d / 2, variances[0]), readings(x - d / 2, variances[1]), policy)

    means, spreads = np.transpose([[moments(answers(x, d)) for d in (conflict, -conflict)] for x in places])
    first, second = (np.mean([moments(readings(x, variance))[1] for x in places]) for variance in variances)
    w = 0.5 + np.mean(means[0] - means[1]) / (2 * conflict)
    fusion = w**2 * first + (1 - w) ** 2 * second
    switching = w * first + (1 - w) * second + w * (1 - w) * conflict**2
    index = (spreads.mean() - fusion) / (switching - fusion) if 0.02 <= w <= 0.98 else np.nan
    return np.sqrt(spreads.mean()), w, index
