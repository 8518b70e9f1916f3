import jax
import numpy as np
import optax

from percept_models.sctrnn.soap import scale_by_soap

SOAP = scale_by_soap(rotate_rows=[True])


@jax.jit
def last_direction(gradients):
    """Learn the bases from the gradients, then follow ten of them with empty moments."""

    def follow(state, gradients):
        return jax.lax.scan(lambda state, gradient: SOAP.update(gradient, state)[::-1], state, gradients)

    empty = SOAP.init(gradients[0])
    learned, _ = follow(empty, gradients[:40])
    moments = empty.moments[0]._replace(rows=learned.moments[0].rows, columns=learned.moments[0].columns)
    return follow(learned._replace(moments=[moments]), gradients[40:])[1][-1]


def test_it_chains_with_optax_to_solve_an_ill_conditioned_problem():
    mixing = np.random.default_rng(0).normal(size=(4, 4)) * [1, 3, 10, 30]
    optimiser = optax.chain(SOAP, optax.scale_by_learning_rate(optax.linear_schedule(0.02, 0, 1000)))

    def step(carry, _):
        updates, state = optimiser.update(mixing @ mixing.T @ (carry[0] - 1), carry[1])
        return (optax.apply_updates(carry[0], updates), state), None

    start = np.zeros((4, 3), np.float32)
    (found, _), _ = jax.lax.scan(step, (start, optimiser.init(start)), length=1000)
    np.testing.assert_allclose(found, 1, atol=0.01)


def test_the_direction_turns_with_the_gradients_and_ignores_their_size():
    random = np.random.default_rng(0)
    gradients = random.normal(size=(50, 4, 3)) * np.outer([1, 2, 4, 8], [1, 3, 9])
    left, right = (np.linalg.qr(random.normal(size=(size, size))).Q for size in (4, 3))
    expected = left @ last_direction(gradients) @ right
    assert np.abs(expected).max() > 0.1
    np.testing.assert_allclose(last_direction(100 * left @ gradients @ right), expected, atol=1e-3)


def test_no_gradient_gives_no_direction():
    np.testing.assert_array_equal(last_direction(np.zeros((50, 4, 3))), 0)
