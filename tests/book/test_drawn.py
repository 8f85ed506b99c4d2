"""What the lesson plans and the "Predict, then slide" answers say is what their labs draw.

There is a test for each lab of the chapters on TD, bandits and the applications. It opens the
settings that the text names, and reads the marks, not the caption.
"""

import numpy as np
import pytest
from drawn import end, in_sight, mark, marks, picture, slope

from rlheavy import labs
from rlheavy.interactive import Line, Points
from rlheavy.labs.td_lambda import traces

ZERO = "predicting zero"


def single_runs(plot, title):
    """The thin lines of a panel, shape (run, time)."""
    return mark(plot, title=title, kind=Line, width=0.8).y


def test_td_fails():
    usual = picture(labs.td_fails)
    runs = single_runs(usual, "TD")
    assert np.max(runs[:, 1:] / runs[:, :-1]) > 2, "the curves jump"
    assert np.sort(runs[:, -1])[-5:].sum() > runs[:, -1].sum() / 2, "a few runs set the mean"
    assert end(usual, "Robust TD, mean") < end(usual, "TD, mean") / 3
    light = picture(labs.td_fails, "Finite variance")
    assert end(light, "Robust TD, mean") == pytest.approx(end(light, "TD, mean"), rel=0.1)
    assert in_sight(light, mark(light, "TD, mean"))
    small = picture(labs.td_fails, "Radius too small")
    assert single_runs(small, "Robust TD")[:, -1] == pytest.approx(end(small, ZERO, "TD"), rel=0.3)
    large = picture(labs.td_fails, "Radius too large")
    assert end(large, "Robust TD, mean") > end(large, "TD, mean") / 2


def test_one_outlier():
    plots = [picture(labs.one_outlier, preset) for preset in (None, "Ten times smaller step")]
    usual, smaller = (mark(plot, "TD with the outlier", "Current weights").y for plot in plots)
    assert smaller.max() < usual.max() / 10, "the jump is shorter"
    assert smaller[-1] / smaller.max() > 10 * usual[-1] / usual.max(), "the way back is slower"
    usual, smaller = (end(plot, "TD with the outlier", "Averaged weights") for plot in plots)
    assert smaller > usual / 10


def test_stable_sums():
    def distance(**sliders):
        plot = picture(labs.stable_sums, **sliders)
        bars, limit = mark(plot, "3,000 sums", "Divided by T^(1/α)"), mark(plot, "stable law")
        return abs(bars.y - np.interp((bars.x[1:] + bars.x[:-1]) / 2, limit.x, limit.y)).max()

    assert distance(samples=1000) < 0.04 < distance(samples=1000, tail=1.8)
    plots = [picture(labs.stable_sums, samples=samples) for samples in (10, 100, 1000)]
    peaks = np.array([mark(plot, "3,000 sums", "Divided by √T").y.max() for plot in plots])
    assert (peaks[1:] < 0.75 * peaks[:-1]).all()


def test_truncation_trade():
    plots = [picture(labs.truncation_trade, preset) for preset in (None, "Ten times the samples")]
    assert [round(end(plot, kind=Points), 2) for plot in plots] == [0.84, 0.83]
    totals = [mark(plot, "total error") for plot in plots]
    assert [line.x[line.y.argmin()] for line in totals] == pytest.approx([550, 2900], rel=0.03)
    assert [round(line.y.min(), 2) for line in totals] == [0.41, 0.22]
    bars = mark(plots[1], "truncated mean")
    assert np.all(np.abs(bars.x[:-1][bars.y > 0] + 0.83) < 0.25), "all agree on the wrong answer"


def test_reading_a_tail():
    plots = [picture(labs.reading_a_tail, shift=shift) for shift in (0, 3.5, 20)]
    assert [end(plot, "Hill") for plot in plots] == pytest.approx([1.05, 1.4, 2.7], rel=0.07)
    fits = [end(plot, "tail_index, with 95% interval") for plot in plots]
    assert fits == pytest.approx([fits[0]] * 3)


def test_learning_values():
    few = [picture(labs.learning_values, step=step) for step in (0.001, 0.01, 0.1, 1)]
    errors = [end(plot, "TD, averaged") for plot in few]
    assert min(errors) > 0.72 and errors[2] < 0.8
    assert end(picture(labs.learning_values, "Fifteen features"), "TD, averaged") < errors[2] / 10


def test_dropped_updates():
    assert 20 <= len(mark(picture(labs.dropped_updates), "dropped").x) <= 35
    times = mark(picture(labs.dropped_updates, "Radius t"), "dropped").x
    assert len(times) == 2 and times.max() < 200


def test_drop_or_rescale():
    def errors(preset=None, **values):
        """Dropping's and rescaling's, as shares of the error of predicting zero."""
        plot = picture(labs.drop_or_rescale, preset, **values)
        zero = end(plot, ZERO, "Mean run")
        return [end(plot, name, "Mean run") / zero for name in ("dropping", "rescaling")]

    dropping, rescaling = errors()
    assert 0.5 < dropping / rescaling < 2
    dropping, rescaling = errors("Radius 2")
    assert dropping > 1 and rescaling < dropping / 3
    assert errors("Radius 2, Student noise")[0] < 0.2
    # Exercise 4.2
    assert errors(clip=7)[0] < 0.2 and errors(clip=7, tail=1.1)[0] > 5
    assert errors(tail=1.1)[0] < 1 < errors(tail=1.1, seed=1)[0]


def test_error_and_bound():
    plots = [picture(labs.error_and_bound, preset) for preset in (None, "Ten times the step")]
    prescribed, bolder = (end(plot, "Robust TD, mean", "Theorem 1(a)") for plot in plots)
    assert bolder < prescribed / 2


def test_slow_mixing():
    plots = [picture(labs.slow_mixing, preset) for preset in (None, "Very sticky chain")]
    sticky, stickier = (end(plot, "one trajectory") / end(plot, "independent") for plot in plots)
    assert sticky < 4 and stickier > 3
    assert end(plots[1], "one trajectory") < end(plots[1], ZERO) / 2


def test_error_distribution():
    def crossings(preset):
        """Where each curve meets the dotted line."""
        plot = picture(labs.error_distribution, preset)
        curves = [mark(plot, name) for name in ("TD, no ball", "TD", "Robust TD")]
        return [np.interp(end(plot, "δ"), curve.y, curve.x) for curve in curves]

    medians = crossings("The typical run")
    assert max(medians) < 1.25 * min(medians)
    _, plain, robust = crossings(None)
    assert robust < plain / 1.5


def test_actor_critic_grid():
    usual, hasty = (picture(labs.actor_critic_grid, preset) for preset in (None, "Hasty actor"))
    assert end(hasty, "Robust NAC, mean") > 3 * end(usual, "Robust NAC, mean")
    assert end(usual, "NAC, mean") > 3 * end(usual, "Robust NAC, mean")


def test_paper_figure():
    skewed, symmetric = (picture(labs.paper_figure, p) for p in (None, "Symmetric noise"))
    robust = end(symmetric, "Robust TD, mean", "Constant step and radius")
    assert robust < end(skewed, "Robust TD, mean", "Constant step and radius") / 20
    assert robust < end(symmetric, "TD, mean", "Constant step and radius") / 5
    printed = end(symmetric, "TD, mean", "As printed")
    assert printed < end(skewed, "TD, mean", "As printed")
    assert end(symmetric, "Robust TD, mean", "As printed") == pytest.approx(printed, rel=0.2)


def test_skew_and_radius():
    def against_td(preset, title):
        """The error at radius 10, over TD's."""
        plot = picture(labs.skew_and_radius, preset)
        return mark(plot, "Robust TD", title).y[0] / end(plot, "TD", title)

    assert against_td("Symmetric", "Median run") < 1 / 2
    assert against_td("One-sided", "Median run") > 10
    assert against_td("A little skew", "95th percentile") < 1
    assert against_td("A little skew", "Median run") > 1
    plot = picture(labs.skew_and_radius, skew=-0.3)
    predicted = mark(plot, "predicted shift, squared", "Median run").y[0]
    assert 0.7 < mark(plot, "Robust TD", "Median run").y[0] / predicted < 1, "it is no floor"


def test_centred_actor():
    def gaps(preset):
        plot = picture(labs.centred_actor, preset)
        return [end(plot, name, "Mean of the runs") for name in ("NAC", "Robust NAC, centred")]

    plain, centred = gaps("One-sided")
    assert centred < plain / 2
    plain, centred = gaps("Skew differs by action")
    assert centred > plain


def test_stray_point():
    plots = [picture(labs.stray_point, outlier=outlier) for outlier in (0, 10, 1000)]
    assert mark(plots[2], "Huber").y == pytest.approx(mark(plots[1], "Huber").y)
    none, near, far = (slope(mark(plot, "least squares")) for plot in plots)
    assert far - none == pytest.approx(100 * (near - none))


def test_huber_bias():
    few, many, higher, symmetric = (
        mark(picture(labs.huber_bias, preset), "Huber").y
        for preset in (None, *labs.huber_bias.presets)
    )
    assert many.mean() == pytest.approx(-0.88, abs=0.02) and many.std() < few.std() / 3
    least_squares = mark(picture(labs.huber_bias, "More data"), "least squares").y
    assert np.abs(least_squares).mean() < np.abs(many).mean() / 2
    assert abs(higher.mean()) < 0.2 and abs(symmetric.mean()) < 0.05


def test_confidence_ellipse():
    def along_over_across(preset):
        """The ellipse's width along arm B, over that across it."""
        ellipse = mark(picture(labs.confidence_ellipse, preset), "confidence set")
        turned = (ellipse.x + 1j * ellipse.y) * np.exp(-1j * np.radians(65))
        return np.ptp(turned.real) / np.ptp(turned.imag)

    assert along_over_across("Start") == pytest.approx(1, rel=0.01)
    assert along_over_across("End") < 0.8


def test_bandit_regret():
    def regrets(preset):
        plot = picture(labs.bandit_regret, preset)
        return end(plot, "OFUL, mean"), end(plot, "Heavy-OFUL, mean")

    oful, huber = regrets(None)
    _, squared = regrets("Squared loss")
    assert 2 * huber < oful < squared < 2 * oful
    light_oful, light_huber = regrets("Lighter tails")
    assert light_oful < oful / 3 and 0.5 < light_huber / light_oful < 2


def test_bandit_race():
    plots = [picture(labs.bandit_race, preset) for preset in ("Steady noise", "Varying noise")]
    huber, huber_varying = (end(plot, "Heavy-OFUL") for plot in plots)
    clipped, clipped_varying = (end(plot, "clipped OFUL") for plot in plots)
    assert 2 / 3 < clipped / huber < 3 / 2
    assert huber_varying < huber and clipped_varying > max(clipped, 2 * huber_varying)


@pytest.mark.parametrize(("heuristic", "costs"), [("fewest", [80, 208]), ("any", [310, 4400])])
def test_restarts(heuristic, costs):
    plot = picture(labs.restarts, "About right", heuristic=heuristic)
    means = mark(plot, title="Every rule", kind=Line)
    assert np.interp([30, 20_000], means.x, means.y) == pytest.approx(costs, rel=0.02)
    curves = marks(plot, title="One job")
    patient, restarted = (np.interp(10_000, curve.x, curve.y) for curve in curves)
    assert patient > 1e-3 and restarted == 0
    if heuristic == "fewest":
        assert len({curve.x[np.argmax(curve.y < 0.5)] for curve in curves}) == 1, "one median"


def test_choose_solver():
    plot = picture(labs.choose_solver, "Low cap")
    plain, capped = mark(plot, "OFUL").y, mark(plot, "OFUL on capped costs").y
    assert capped[:, -1].mean() > 1.5 * plain[:, -1].mean()
    *_, third_quarter, last_quarter = np.diff(capped[capped[:, -1].argmax(), 49::50])
    assert last_quarter == pytest.approx(third_quarter, rel=0.1), "a straight line"
    assert last_quarter > 10_000


def test_retransmission():
    def tail(preset):
        """The slope of the delays' curve, and where it falls to one in a hundred."""
        curve = mark(picture(labs.retransmission, preset), "delay")
        rare, common = np.interp([1e-3, 1e-2], curve.y[::-1], curve.x[::-1])
        return 1 / np.log10(rare / common), common

    index, place = tail("Long packets")
    quick_index, quick_place = tail("Quick recovery")
    assert [index, quick_index] == pytest.approx([1.36, 1.36], rel=0.15)
    assert quick_place < place / 2
    assert tail("Half the length")[0] > 2


def test_learn_scheduler():
    def gaps(preset):
        """NAC's and Robust NAC's, as shares of round robin's."""
        plot = picture(labs.learn_scheduler, preset)
        turns = end(plot, "round robin")
        return end(plot, "NAC, mean") / turns, end(plot, "Robust NAC, mean") / turns

    plain, robust = gaps("Equal users")
    assert robust < 0.05 and plain > 0.3
    plain, robust = gaps("One heavy user")
    assert plain < robust / 1.5


def test_the_playground_s_example():
    short, long = (picture(traces, preset) for preset in ("No trace", "Long trace"))
    for name in "TD(λ), mean", "Robust TD(λ), mean":
        assert end(long, name) > 1.5 * end(short, name)
    for plot in short, long:
        assert end(plot, "Robust TD(λ), mean") < end(plot, "TD(λ), mean") / 5
        assert in_sight(plot, mark(plot, "TD(λ), mean"))


def test_off_policy_td():
    plots = [picture(labs.off_policy_td, preset) for preset in (None, "Cap at 10")]
    at_1, at_10 = (end(plot, "exact bias of the cap") for plot in plots)
    assert at_10 < at_1 / 5
