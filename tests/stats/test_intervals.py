"""`mean_interval` against SciPy, a plain loop, and the truth."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from rlheavy import Interval, Pareto, mean_interval
from rlheavy.stats.bootstrap import t_quantiles
from rlheavy.stats.student import student_quantile

SKEWED = Pareto(1.4).sample(2000, seed=0)


def ends(*arguments, **options):
    found = mean_interval(*arguments, **options)
    return np.array([found.low, found.value, found.high])


@pytest.mark.parametrize("level", [0.5, 0.9, 0.95, 0.999])
@pytest.mark.parametrize("freedom", [1, 1.3, 2, 8, 30, 1e6, math.inf])
def test_student_s_quantiles(level, freedom):
    exact = stats.t.ppf(0.5 + level / 2, freedom)
    assert student_quantile(level, freedom) == pytest.approx(
        exact, rel=2e-3 if freedom < 2 else 1e-4
    )


def test_resamples_agree_with_a_plain_loop():
    rng = np.random.default_rng(0)
    terms = rng.exponential(size=2000)
    terms -= terms.mean()
    t = stats.ttest_1samp(rng.choice(terms, (20_000, 65)), 0, axis=1).statistic
    assert t_quantiles([terms], 0.9) == pytest.approx(np.quantile(t, [0.05, 0.95]), abs=0.15)


def test_gaussian_data_give_student_s_interval_or_a_little_more():
    sample = np.random.default_rng(0).normal(3, 2, 5000)
    low, high = stats.ttest_1samp(sample, 0).confidence_interval()
    found = mean_interval(sample)
    assert found.value == pytest.approx(sample.mean())
    assert found.low <= low + 1e-5 and high - 1e-5 <= found.high
    assert found.high - found.low < 1.15 * (high - low)


def test_covers_where_the_usual_interval_does_not():
    samples = Pareto(1.3).sample((200, 2000), seed=1)
    assert np.mean(stats.ttest_1samp(samples, 0, axis=1).pvalue > 0.05) < 0.7
    assert np.mean([low <= 0 <= high for low, _, high in map(ends, samples)]) > 0.87


@pytest.mark.parametrize("wins", [1, 3, 10, 100])
def test_rare_wins_give_about_the_exact_binomial_limit(wins):
    exact = stats.binomtest(wins, 5000).proportion_ci()
    for jitter in (0, 1e-6 * np.sin(np.arange(5000))):
        low, _, high = ends((np.random.default_rng(0).permutation(5000) < wins) + jitter)
        assert low <= exact.low + 1e-5 and 0.6 * exact.high < high < 2 * exact.high


@pytest.mark.parametrize("scale", [1e-200, -1, 7.5, 1e200])
def test_follows_the_units_and_ignores_the_order(scale):
    shuffled = np.random.default_rng(0).permutation(SKEWED)
    assert ends(scale * (shuffled + 40)) == pytest.approx(
        np.sort(scale * (ends(SKEWED) + 40)), rel=1e-9, abs=0
    )


def test_repeats_itself_and_widens_with_the_level():
    widths = [np.ptp(ends(SKEWED, level=level)) for level in (0.5, 0.9, 0.95, 0.999, 0.95)]
    assert widths[0] < widths[1] < widths[2] == widths[4] < widths[3]


def test_copies_within_a_group_add_nothing():
    copies, names = pd.Series(SKEWED.repeat(5)), pd.Series(np.arange(2000).repeat(5)).astype(str)
    assert ends(copies, groups=names) == pytest.approx(ends(SKEWED))


def test_too_few_are_said_to_be():
    one_large_group = np.minimum(np.arange(2000), 50)
    for sample, groups in ([1.0], None), (SKEWED, np.arange(2000) % 4), (SKEWED, one_large_group):
        found = mean_interval(sample, groups=groups)
        assert tuple(found) == (-math.inf, math.inf) and "too few" in found.note
    assert mean_interval(SKEWED[:10]).high < math.inf
    constant = mean_interval(np.full(300, 0.1))
    assert tuple(constant) == (0.1, 0.1) and "no variation" in constant.note


def test_an_interval_unpacks_and_prints_the_digits_that_differ():
    found = Interval(1_000_010.2, 1_000_000.1, 1_000_020.3)
    low, high = found
    assert (low, high) == (found.low, found.high)
    assert repr(found) == "Interval(value=1000010, low=1000000, high=1000020)"


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def autoregression(noise, weight):
    return signal.lfilter([1], [1, -weight], noise)[100:]


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=10_000) + 0.4 * rng.normal(size=50).repeat(200),
        lambda rng: autoregression(rng.normal(size=2000), 0.9),
        lambda rng: autoregression(Pareto(1.5).sample(5000, rng), 0.8),
    ],
    ids=["days", "AR(1)", "bursts"],
)
def test_rows_that_depend_on_their_neighbours_need_no_groups(draw):
    rng = np.random.default_rng(0)
    intervals = [mean_interval(draw(rng)) for _ in range(200)]
    assert coverage(intervals, 0) >= 0.9
    assert "blocks" in intervals[0].note


def test_groups_that_depend_on_their_neighbours_are_joined_too():
    rng, days = np.random.default_rng(0), np.arange(2000) // 4
    series = (autoregression(rng.normal(size=2100), 0.95) for _ in range(60))
    assert coverage([mean_interval(x, groups=days) for x in series], 0) >= 0.9


@pytest.mark.parametrize(("n", "row"), [(1001, 0), (1001, -1), (1002, -1), (1032, -3)])
def test_one_outlier_does_not_make_neighbours_look_alike_wherever_it_is(n, row):
    samples = np.random.default_rng(0).normal(size=(10, n))
    samples[:, row] = 10_000
    assert sum("blocks" in mean_interval(sample).note for sample in samples) <= 1


def test_independent_or_sorted_rows_pay_little_for_that():
    samples = np.random.default_rng(0).normal(size=(100, 1000))
    widths = [np.ptp(ends(sample)) for sample in samples]
    assert np.mean(widths) < 1.07 * 2 * 1.96 / math.sqrt(1000)
    assert ends(np.sort(SKEWED)) == pytest.approx(ends(SKEWED))


@pytest.mark.parametrize("n", [20, 200])
def test_zeros_and_ones_are_covered_from_inside_the_unit_interval(n):
    lows, highs = np.transpose([list(mean_interval(np.arange(n) < k)) for k in range(n + 1)])
    assert lows.min() == 0 and highs.max() == 1 and 3 / n < highs[0] < 5 / n
    for chance in 0.0008, 0.005, 0.02, 0.3, 0.995:
        covers = (lows <= chance) & (chance <= highs)
        assert stats.binom.pmf(np.arange(n + 1), n, chance) @ covers > 0.93


def test_any_two_values_are_treated_as_zeros_and_ones():
    wins = np.arange(200) < 2
    assert ends(5 - 100 * wins) == pytest.approx(5 - 100 * ends(wins)[::-1])


def test_a_mean_that_may_be_infinite_gets_an_infinite_end():
    rng = np.random.default_rng(0)
    found = {a: [mean_interval(rng.pareto(a, 5000)) for _ in range(60)] for a in (0.8, 1.1, 1.5)}
    assert coverage(found[0.8], math.inf) >= 0.9
    assert coverage(found[1.1], 10) >= 0.8
    assert coverage(found[1.5], math.inf) <= 0.05
    assert all(interval.low > -math.inf for interval in found[0.8])
    assert "may be infinite" in found[0.8][0].note
    assert tuple(mean_interval(rng.standard_t(0.7, 5000))) == (-math.inf, math.inf)
    assert mean_interval(rng.normal(size=5000), minus=rng.pareto(0.8, 5000)).low == -math.inf


def test_a_gaussian_difference_is_welch_s_or_a_little_wider():
    rng = np.random.default_rng(0)
    b, a = rng.normal(1, 3, 800), rng.normal(0, 1, 2000)
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    low, high = mean_interval(b, minus=a)
    assert low <= welch.low + 1e-5 and welch.high - 1e-5 <= high
    assert high - low < 1.15 * (welch.high - welch.low)
    assert ends(a, minus=b) == pytest.approx(-ends(b, minus=a)[::-1])


def test_skews_that_cancel_cost_no_power():
    a, b = Pareto(1.5).sample((2, 80, 1000), seed=0)
    intervals = [mean_interval(1 + y, minus=x) for x, y in zip(a, b, strict=True)]
    welch = stats.ttest_ind(1 + b, a, axis=1, equal_var=False).confidence_interval()
    assert coverage(intervals, 1) >= 0.93
    assert np.mean([found.low > 0 for found in intervals]) >= 0.9 * np.mean(welch.low > 0)


@pytest.mark.parametrize("law, size", [(Pareto(1.3), 200), (Pareto(1000), 2000)])
def test_skews_that_do_not_cancel_are_allowed_for(law, size):
    pairs = zip(Pareto(1.3).sample((80, 2000), 0), law.sample((80, size), 1), strict=True)
    assert coverage([mean_interval(b, minus=a) for b, a in pairs], 0) >= 0.88


def test_shared_groups_are_paired_by_label():
    rng = np.random.default_rng(0)
    before = 100 * rng.normal(size=500)
    after = before + rng.normal(0.3, 1, 500)
    order = rng.permutation(500)
    paired = ends(after, minus=before[order], groups=range(500), minus_groups=order)
    assert paired == pytest.approx(ends(after - before), abs=0.02)
    apart = ends(after, minus=before, groups=range(500), minus_groups=range(500, 1000))
    assert apart == pytest.approx(ends(after, minus=before))


def test_a_lift_is_fieller_s_and_agrees_with_the_difference():
    rng = np.random.default_rng(0)
    b, a = rng.lognormal(0.2, 1, 1000), rng.lognormal(0, 1, 1000)
    lift = mean_interval(b, minus=a, relative=True)
    assert lift.value == pytest.approx(b.mean() / a.mean() - 1)
    assert mean_interval(b, minus=(1 + lift.low) * a).low == pytest.approx(0, abs=1e-3)
    assert mean_interval(b, minus=(1 + lift.high) * a).high == pytest.approx(0, abs=1e-3)
    near_zero = mean_interval(b, minus=a - a.mean() + 0.01, relative=True)
    assert near_zero.high == math.inf and "zero" in near_zero.note


def test_two_arms_with_no_wins_are_not_known_to_be_equal():
    low, high = mean_interval(np.zeros(200), minus=np.zeros(200))
    assert -0.03 < low < -0.015 and 0.015 < high < 0.03


@pytest.mark.parametrize(
    "bad",
    [
        {"sample": []},
        {"sample": [1, math.nan]},
        {"sample": SKEWED[:, None]},
        {"sample": ["a", "b"]},
        {"level": 95},
        {"level": 0},
        {"level": "high"},
        {"groups": [1, 2]},
        {"groups": [None] * 2000},
        {"groups": pd.Series(range(2000))[::-1], "sample": pd.Series(SKEWED)},
        {"minus": [1, math.inf]},
        {"minus_groups": [1, 2]},
        {"minus_groups": [1, 2], "minus": SKEWED},
        {"relative": True},
        {"relative": "yes", "minus": SKEWED + 9},
        {"relative": True, "minus": SKEWED - 9},
    ],
)
def test_bad_input_is_refused_by_name(bad):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(bad))}"):
        mean_interval(**{"sample": SKEWED} | bad)
