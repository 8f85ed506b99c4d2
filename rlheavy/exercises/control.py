"""Checks of the exercises on learning to act."""

import numpy as np

from .comparison import agree, draws
from .marking import Answer, close, exercise, expect


@exercise
def q_update(answer: Answer) -> None:
    """Chapter 19: one step of Robust Q-learning, which rescales."""

    def new(reward: float, terminated: bool, truncated: bool, clip: float) -> object:
        return answer(1.0, reward, np.array([2.0, 6.0]), terminated, truncated, 0.5, 0.1, clip)

    got = new(2, False, False, 100)
    expect(not close(got, 1.3), "the next state is worth its best action, not the mean of them.")
    expect(close(got, 1.4), f"the error is 2 + 0.5 × 6 − 1 = 4, so 1 moves to 1.4, not {got}.")
    got = new(2, True, False, 100)
    expect(close(got, 1.1), f"nothing follows the end of the task, so 1 moves to 1.1, not {got}.")
    got = new(2, False, True, 100)
    expect(close(got, 1.4), f"a time limit is not an end, so the answer stays 1.4, not {got}.")
    got = new(50, False, False, 3)
    expect(not close(got, 1.5), "that clips the reward. Clip the whole error.")
    expect(not close(got, 1), "that drops a long error. Rescale it to `clip`.")
    expect(close(got, 1.3), f"an error of 52 is rescaled to 3, so 1 moves to 1.3, not {got}.")
    for draw in draws():
        value, reward, ahead = draw.real(-5, 5), draw.wild(), draw.real(-5, 5, draw.size)
        ended, cut = (draw.rng.random(2) < 0.3).tolist()
        discount, step, clip = draw.real(0.1, 0.99), draw.real(0.01, 1), draw.real(0.5, 8)
        error = reward + (0 if ended else discount * max(ahead)) - value
        wanted = value + step * sorted([-clip, error, clip])[1]
        given = dict(value=value, reward=reward, next_values=ahead, terminated=ended, truncated=cut)
        agree(answer, wanted, **given, discount=discount, step=step, clip=clip)
