"""Damaged checkpoints, and the threads that carry tasks."""

import _thread
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from percept.runner.checkpoint import Checkpoint, Progressed
from percept.runner.workers import Workers, working


@dataclass(frozen=True)
class Counting:
    name: str = ""
    chunks: int = 3

    def start(self):
        return {"few": np.zeros(2), "many": np.zeros(1500, np.int32)}

    def advance(self, state, chunk):
        return {name: array + 1 for name, array in state.items()}

    def finish(self, state):
        return state


def plain(progressed):
    return progressed.chunks, progressed.value and {name: array.tolist() for name, array in progressed.value.items()}


@pytest.mark.parametrize("chunks", [1, 3], ids=["state", "result"])
def test_a_checkpoint_with_any_byte_changed_is_either_whole_or_done_again(chunks):
    checkpoint = Checkpoint(Path("task.npz"), Counting())
    saved = Progressed(chunks, Counting().advance(Counting().start(), 0))
    checkpoint.save(saved)
    whole = checkpoint.path.read_bytes()
    assert plain(checkpoint.load()) == plain(saved)
    # The zip file's headers and the arrays' are near its ends.
    for place in [*range(1100), *range(len(whole) - 300, len(whole))]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        checkpoint.path.write_bytes(damaged)
        assert plain(checkpoint.load()) in [(0, None), plain(saved)], place


@pytest.mark.parametrize("other", [Progressed(7, {"few": np.zeros(2)}), Progressed(1, {"few": np.zeros(2)})])
def test_a_checkpoint_that_does_not_fit_its_task_is_done_again(other):
    Checkpoint(Path("task.npz"), Counting(chunks=9)).save(other)
    assert Checkpoint(Path("task.npz"), Counting()).load() == (0, None)


def test_ctrl_c_does_not_wait_for_a_task():
    """`interrupt_main` wakes no waiting thread, which is how Ctrl-C arrives on Windows."""
    noticed, gave_up = threading.Event(), threading.Event()

    def endless(task, progressed):
        threading.Timer(0.3, _thread.interrupt_main).start()
        if not noticed.wait(20):
            gave_up.set()
        return Progressed(task.chunks, {})

    checkpoints = [Checkpoint(Path("task.npz"), Counting())]
    with pytest.raises(KeyboardInterrupt), working(checkpoints, Workers(1, endless), lambda chunks: None) as outcomes:
        next(outcomes)
    noticed.set()
    assert not gave_up.is_set()


def test_blocks_that_share_workers_take_turns_in_order():
    order = []

    def note(task, progressed):
        order.append((task.name, threading.get_ident()))
        return Progressed(task.chunks, {})

    workers = Workers(1, note)
    first, second = ([Checkpoint(Path(f"{name}.npz"), Counting(name)) for name in names] for names in ("ab", "cd"))
    with working(first, workers, lambda chunks: None) as early, working(second, workers, lambda chunks: None) as late:
        assert [index for index, _ in (*late, *early)] == [0, 1, 0, 1]
    assert [name for name, _ in order] == list("abcd")
    assert len({thread for _, thread in order}) == 1
