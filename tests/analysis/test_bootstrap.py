import numpy as np
import pytest

from sentitree.analysis.bootstrap import Bootstrap, verdict_on_beats, verdict_on_equals

SENTENCES = 150


@pytest.fixture(scope="module")
def bootstrap():
    return Bootstrap(SENTENCES)


def tallies(right, asked):
    return np.array([[seed, asked] for seed in right], np.int64)


def looped_interval(first, second, asked, resamples=3000):
    """The definition, one resample at a time, from other random numbers."""
    rng, differences = np.random.default_rng(99), []
    for _ in range(resamples):
        sentences = rng.choice(SENTENCES, SENTENCES)
        means = [
            side[rng.choice(len(side), len(side))][:, sentences].sum(axis=1).mean()
            for side in (first, second)
        ]
        differences.append(100 * (means[0] - means[1]) / asked[sentences].sum())
    differences.sort()
    return differences[resamples // 40], differences[-resamples // 40]


def test_the_interval_matches_a_looped_bootstrap_over_sentences_and_seeds(bootstrap):
    rng = np.random.default_rng(1)
    asked, ease = rng.integers(1, 40, SENTENCES), rng.uniform(0.3, 0.8, SENTENCES)
    first = np.array([rng.binomial(asked, ease + luck) for luck in (0.02, 0.1, 0.06, 0.15)])
    second = np.array([rng.binomial(asked, ease + luck) for luck in (0, 0.05)])
    estimate, *interval = bootstrap.difference(tallies(first, asked), tallies(second, asked))
    assert estimate == pytest.approx(100 * (first.sum() / 4 - second.sum() / 2) / asked.sum())
    low, high = looped_interval(first, second, asked)
    assert interval == pytest.approx([low, high], abs=0.05 * (high - low))


def test_one_seed_against_a_fixed_figure_gives_the_binomial_interval(bootstrap):
    from scipy.stats import binom

    right = np.arange(SENTENCES) < 90
    estimate, *interval = bootstrap.difference(tallies([right], np.ones(SENTENCES)), 50.0)
    exact = 100 * binom.ppf([0.025, 0.975], SENTENCES, 0.6) / SENTENCES - 50
    assert estimate == pytest.approx(10)
    assert interval == pytest.approx(exact, abs=101 / SENTENCES)


def test_both_sides_see_the_same_sentences(bootstrap):
    same = tallies([np.arange(SENTENCES) % 2], np.ones(SENTENCES))
    assert bootstrap.difference(same, same) == (0, 0, 0)


def test_seeds_that_disagree_widen_the_interval(bootstrap):
    ones = np.ones(SENTENCES)
    assert bootstrap.difference(tallies([ones, 0 * ones], ones), 50.0) == (0, -50, 50)


@pytest.mark.parametrize(
    ("low", "high", "beats", "equals"),
    [
        (0.01, 0.9, "holds", "holds"),
        (0, 1, "undecided", "holds"),
        (-1.01, 0, "undecided", "undecided"),
        (-2, -0.5, "contradicted", "undecided"),
        (-3, -1.01, "contradicted", "contradicted"),
        (1.01, 3, "holds", "contradicted"),
    ],
)
def test_verdicts_follow_the_interval(low, high, beats, equals):
    assert (verdict_on_beats(low, high), verdict_on_equals(low, high)) == (beats, equals)
