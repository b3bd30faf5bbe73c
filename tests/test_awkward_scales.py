"""Rare prizes, heavy tails and large offsets, in each kind that they could mislead."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

import stopping as st

FUEL = Path(__file__).parents[1] / "reports" / "made-up-fuel.csv"


@pytest.mark.parametrize("chance", [1e-6, 1e-10, 1e-20])
@pytest.mark.parametrize("prize", [1e10, -1e10])
def test_a_rare_outcome_does_not_move_the_bar_of_arrivals(chance, prize):
    amounts, chances = np.r_[1:7, prize], np.r_[[(1 - chance) / 6] * 6, chance]
    odds = st.Distribution.from_arrays(amounts, chances)
    plan = st.solve(st.Arrivals(odds, rate=1, deadline=5, fallback=0))
    found = integrate.solve_ivp(
        lambda _, worth: [chances @ np.maximum(amounts - worth[0], 0)], (0, 5), [0], rtol=1e-10
    )
    assert (plan.bar(), plan.value) == approx((found.y[0, -1],) * 2, rel=1e-5)


@pytest.mark.parametrize("shape", [1.16, 1.5])
def test_a_rule_that_risks_a_cost_dominates_none_that_does_not(shape):
    rows = st.compare(st.Offers(stats.pareto(shape), count=3, cost=0.1), ["optimal", "first"])
    assert [row.dominates for row in rows] == [{}, {}]


def test_free_offers_still_dominate_under_a_heavy_tail():
    problem = st.Offers(stats.pareto(1.5), count=3)
    best, first = st.compare(problem, ["optimal", "first"])
    assert "first" in best.dominates and not first.dominates


@pytest.mark.parametrize("shape, cost", [(1.05, 1), (1.16, 0.01), (1.16, 1)])
def test_an_inspection_is_paid_for_however_far_off_its_bar(shape, cost):
    plan = st.solve(st.Pandora({"a": (stats.pareto(shape), cost)}, fallback=0))
    assert plan.value == approx(shape / (shape - 1) - cost, abs=plan.error_bound)


def test_the_bound_of_advice_on_a_price_covers_the_worth_of_waiting():
    problem = st.Prices(FUEL, steps=2, model="reverting")
    fit = problem.fit

    def after(price, shock):
        return np.exp(fit.intercept + fit.memory * np.log(price) + fit.noise * shock)

    def best_at_step_one(shock):
        price = after(2.0, shock)
        return max(price, after(price, fit.noise / 2)) * stats.norm.pdf(shock)

    worth, _ = integrate.quad(best_at_step_one, -10, 10, epsabs=1e-11, epsrel=1e-11, limit=200)
    advice = st.solve(problem).advise(2.0)
    assert abs(advice.worth["reject"] - worth) <= advice.error_bound < 1e-4


@pytest.mark.parametrize("minimize", [False, True])
def test_a_sure_offer_of_zero_beats_a_worse_fallback(minimize):
    problem = st.Offers({0: 1}, count=3, fallback=1 if minimize else -1, minimize=minimize)
    assert st.solve(problem, "cvar:0.5").value == 0


@pytest.mark.parametrize("is_upward", [True, False])
@pytest.mark.parametrize(
    "prices", [[250_000.01, 250_000.02, 250_000.03, 250_000.04], [1 / 7, 1 / 3, 2 / 3, 5 / 6]]
)
def test_a_printed_rule_leaves_each_state_on_its_own_side(prices, is_upward):
    start = st.chance([(0.25, price) for price in prices])
    middle, sign = (prices[1] + prices[2]) / 2, 1 if is_upward else -1
    plan = st.solve(
        st.Process(start, lambda x: {"sell": st.End(sign * x), "pass": st.End(sign * middle)})
    )
    (line,) = st.rule_of_thumb(plan).lines
    for text in plan.summary, line:
        edge = float(re.search(r"[0-9][0-9,]*\.[0-9]+", text)[0].replace(",", ""))
        if "or less" in text:
            assert prices[1] <= edge < prices[2]
        else:
            assert prices[1] < edge <= prices[2]


def test_a_flip_is_printed_with_the_digits_that_its_range_needs():
    def build(x=1e7):
        return st.Decision({"s": 1}, {"a": x, "b": 1e7 + 1.75})

    assert "to 10,000,001.75," in st.sweep(build, x=(1e7, 1e7 + 3)).summary
    assert "10,000,000 to 10,000,000.003" in repr(st.tornado(build, x=(1e7, 1e7 + 0.003)))


def test_an_offset_leaves_the_worth_of_a_test_as_it_is():
    def worths(offset):
        payoffs = {"x": {"a": offset + 1, "b": offset}, "y": {"a": offset, "b": offset + 1}}
        findings = {"a": {"u": 0.6, "v": 0.4}, "b": {"u": 0.4, "v": 0.6}}
        problem = st.Decision({"a": 0.5, "b": 0.5}, payoffs, tests={"t": (findings, 0.01)})
        plan = st.solve(problem, "cara:0.3")
        return plan.test_worth["t"], plan.perfect_information

    def equivalent(chance):
        return -np.log(1 - chance + chance * np.exp(-0.3)) / 0.3

    assert worths(10**12) == approx((equivalent(0.6) - equivalent(0.5), 1 - equivalent(0.5)))


def test_a_duel_that_takes_ages_to_end_is_graded_at_once():
    rare = Fraction(1, 10**12)
    waiting = st.chance([(1 - 2 * rare, 0), (rare, st.End(0.25)), (rare, st.End(1))])
    graded = st.evaluate(st.Duel(0, lambda _: {"a": waiting, "b": st.Pass(0)}), lambda _: "a")
    assert (graded.mean, graded.variance) == (Fraction(5, 8), Fraction(9, 64))


def test_a_chance_constraint_on_a_discounted_cycle():
    """The totals are the numbers in binary, far too many to list."""
    going_on = st.chance([(0.5, 0), (0.25, st.Step(0, 1)), (0.25, st.End(9))])
    game = st.Process(0, lambda _: {"stop": st.End(1), "go": going_on}, discount=0.5)
    always = st.evaluate(game, lambda _: "go")

    def chance_of_under_one(total, factor):
        if total >= 1 or total + 9 * factor < 1 or factor < 1e-9:
            return float(total < 1)
        later = [chance_of_under_one(total + gain * factor, factor / 2) for gain in (0, 1)]
        return later[0] / 2 + later[1] / 4

    assert 1 - always.measure("target:1") == approx(chance_of_under_one(0, 1))
    plan = st.solve(game, subject_to=st.MaxChanceWorseThan(1, 0.01))
    assert 1 - st.evaluate(game, plan).measure("target:1") == approx(0.01, rel=1e-4)
    assert 1 < plan.value < always.mean


@pytest.mark.parametrize(
    ("odds", "at_random_times"),
    [(stats.pareto(1.16), False), (stats.t(1.3), False), (stats.lognorm(3), True)],
)
def test_the_sum_of_two_offers_from_a_heavy_tail(odds, at_random_times):
    problem = st.Offers(odds, count=2, take=2)
    if at_random_times:
        problem = st.Arrivals(odds, rate=5, deadline=5, fallback=0, take=2)
    sums = odds.rvs((2, 400_000), random_state=0).sum(axis=0)
    graded = st.evaluate(problem, "first")
    for level in 0.05, 0.5, 0.95:
        assert np.mean(sums <= graded.quantile(level)) == approx(level, abs=0.012)


def test_a_price_that_is_never_accepted_leaves_the_cautious_rule_as_it_is():
    def best(odds):
        terms = {"rate": 2, "deadline": 3, "fallback": 25, "cost": 0.5, "minimize": True}
        return st.solve(st.Arrivals(odds, **terms), "cvar:0.1").value

    usual = dict.fromkeys([1, 4, 8], 10**12)
    assert best(usual | {10**12: 3}) == approx(best(usual), abs=1e-3)


def test_an_outcome_too_rare_for_floats_still_bars_dominance():
    problem = st.Offers([st.Distribution({10: 1}), st.Distribution({1: 10**17, 10**19: 1})])
    assert not st.compare(problem, ["optimal", "first"])["first"].dominates


@pytest.mark.parametrize("minimize", [False, True])
def test_a_chart_in_money_leaves_each_amount_on_its_own_side(minimize):
    amounts, terms = [1, 4 / 3, 5 / 3, 2], {"cost": 0.2, "unit": "$", "minimize": minimize}
    chain = st.solve(st.Chain(np.ones((4, 4)) / 4, amounts, labels=amounts, **terms))
    offers = st.solve(st.Reroll(amounts, **terms))
    for plan, field in (chain, "state"), (offers, "score"):
        for text in plan.chart(field).boundary, *st.rule_of_thumb(plan).lines:
            assert ("$1.34" if "or less" in text else "$1.66") in text
