"""MOS under the Student bound as a plain numba loop: float64, intervals cached, every action tested."""

import numba
import numpy as np

from tests.plain.localization import EQUAL


@numba.njit(inline="always", error_model="numpy")
def interval(n, total, squares, quantiles):
    if n < 2:
        return -np.inf, np.inf
    variance = max(n * squares - total * total, 0.0) / (n * (n - 1))
    half = quantiles[min(int(n), len(quantiles) - 1)] * np.sqrt(variance / n)
    return total / n - half, total / n + half


@numba.njit(error_model="numpy")
def live(targets, readings, luck, positions, width, quantiles):
    sensors, steps = readings.shape
    states = positions**sensors
    table = np.zeros((states + sensors * positions, positions, 5))  # n, S, Q, low, high
    table[:, :, 3], table[:, :, 4] = -np.inf, np.inf
    actions, owners = np.empty(steps, np.int32), np.empty(steps, np.int8)
    passes = np.empty((sensors, steps), np.bool_)
    rows, tied = np.empty(sensors + 1, np.int64), np.empty(positions, np.int64)
    owner, passed = np.empty(positions, np.int8), np.empty((positions, sensors), np.bool_)
    for step in range(steps):
        joint = 0
        for sensor in range(sensors):
            joint = joint * positions + readings[sensor, step]
            rows[sensor] = states + sensor * positions + readings[sensor, step]
        rows[sensors] = joint
        best, ties = -1.0, 0
        for action in range(positions):
            n, total, squares = table[joint, action, 0], table[joint, action, 1], table[joint, action, 2]
            joint_low, joint_high = table[joint, action, 3], table[joint, action, 4]
            value, owner[action] = -1.0, sensors
            for sensor in range(sensors):
                row = rows[sensor]
                low, high = interval(
                    table[row, action, 0] - n,
                    table[row, action, 1] - total,
                    table[row, action, 2] - squares,
                    quantiles,
                )
                passed[action, sensor] = low <= joint_high + EQUAL and joint_low <= high + EQUAL
                if passed[action, sensor] and table[row, action, 4] > value + EQUAL:
                    value, owner[action] = table[row, action, 4], sensor
            if value < 0 or joint_high + EQUAL < value:
                value, owner[action] = joint_high, sensors
            if value > best + EQUAL:
                best, ties = value, 0
            if value >= best - EQUAL:
                tied[ties] = action
                ties += 1
        action = tied[np.int64(luck[step]) * ties >> 32]
        reward = max(0, width - abs(action - targets[step])) / width
        for row in rows:
            table[row, action, 0] += 1
            table[row, action, 1] += reward
            table[row, action, 2] += reward * reward
            table[row, action, 3], table[row, action, 4] = interval(
                table[row, action, 0], table[row, action, 1], table[row, action, 2], quantiles
            )
        actions[step], owners[step] = action, owner[action]
        for sensor in range(sensors):
            passes[sensor, step] = passed[action, sensor]
    return actions, owners, passes
