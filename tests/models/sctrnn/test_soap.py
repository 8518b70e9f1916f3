import jax
import numpy as np

from percept_models.sctrnn import soap


@jax.jit
def last_direction(gradients):
    """Learn the bases from the gradients, then follow them again with empty moments."""

    def follow(moments):
        return jax.lax.scan(lambda moments, gradient: soap.direction(gradient, moments)[::-1], moments, gradients)

    empty = soap.start(gradients.shape[1:], rotate_rows=True)
    learned = soap.refresh(follow(empty)[0])
    return follow(learned._replace(momentum=empty.momentum, squares=empty.squares))[1][-1]


def test_the_direction_turns_with_the_gradients_and_ignores_their_size():
    random = np.random.default_rng(0)
    gradients = random.normal(size=(50, 4, 3)) * np.outer([1, 2, 4, 8], [1, 3, 9])
    left, right = (np.linalg.qr(random.normal(size=(size, size))).Q for size in (4, 3))
    expected = left @ last_direction(gradients) @ right
    assert np.abs(expected).max() > 0.1
    np.testing.assert_allclose(last_direction(100 * left @ gradients @ right), expected, atol=1e-3)


def test_no_gradient_gives_no_direction():
    np.testing.assert_array_equal(last_direction(np.zeros((50, 4, 3))), 0)
