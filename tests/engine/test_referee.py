"""Each reroll problem, stated as a `Process`, has the answer that its own solver gives."""

from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as some
from pytest import approx

import stopping as st
from tests.problems.reroll.problems import amounts, any_length, levels, limited, unlimited


def as_process(problem):
    """A state is (score in hand, rerolls). Prices are negated, so that more is always better."""
    scores, steady = problem.scores.map(lambda x: problem.sign * x), len(problem.costs) - 1

    def actions(state):
        held, rerolls = state
        if rerolls + 1 == problem.rolls:
            return {"keep": st.End(held)}
        later = rerolls + 1 if problem.rolls else min(rerolls + 1, steady)
        cost = problem.costs[min(rerolls, steady)]
        granted = scores.map(
            lambda x: st.Step((max(x, held) if problem.recall else x, later), -cost)
        )
        answer = st.Distribution({True: problem.reroll_chance, False: 1 - problem.reroll_chance})
        return {
            "keep": st.End(held),
            "reroll": answer.map(lambda ok: granted if ok else st.End(held)),
        }

    return st.Process(scores.map(lambda x: (x, 0)), actions, discount=problem.discount)


@settings(max_examples=120)
@given(any_length)
def test_the_mean_and_the_advice_agree(problem):
    plan, general = st.solve(problem), st.solve(as_process(problem))
    assert general.exact
    assert problem.sign * general.value == plan.value
    for score in problem.scores.outcomes:
        worths = general.advise((problem.sign * score, 0)).worth
        assert problem.sign * max(worths.values()) == plan.advise(score)[0].worth


@given(any_length, amounts)
def test_the_chance_of_a_target_agrees_and_so_does_the_mean(problem, target):
    assume(problem.rolls or (problem.discount == 1 and problem.costs[-1] >= 0))
    process = as_process(problem)
    plan, general = (
        st.solve(problem, st.Target(target)),
        st.solve(process, st.Target(problem.sign * target)),
    )
    assert abs(general.value - plan.value) <= plan.error_bound
    assert abs(problem.sign * st.evaluate(process, general).mean - plan.mean) <= (
        0 if plan.exact else 1e-9
    )


@given(limited, levels)
def test_cvar_agrees_and_so_does_the_mean(problem, level):
    process = as_process(problem)
    plan, general = st.solve(problem, st.CVaR(level)), st.solve(process, st.CVaR(level))
    assert problem.sign * general.value == approx(plan.value, abs=1e-9)
    assert problem.sign * st.evaluate(process, general).mean == approx(plan.mean, abs=1e-9)


@settings(max_examples=40)
@given(unlimited, levels)
def test_cvar_agrees_with_no_limit_on_rolls(problem, level):
    assume(
        problem.costs[-1] >= 0
        and (problem.discount == 1 or problem.sign * problem.scores.mean() > 1)
    )
    plan, general = st.solve(problem, st.CVaR(level)), st.solve(as_process(problem), st.CVaR(level))
    assert problem.sign * general.value == approx(plan.value, abs=1e-8)


@settings(max_examples=30)
@given(limited, some.sampled_from([Fraction(1, 10**6), Fraction(1, 2), -1, 20]))
def test_risk_aversion_agrees(problem, aversion):
    plan, general = (st.solve(p, st.CARA(aversion)) for p in (problem, as_process(problem)))
    assert problem.sign * general.value == approx(plan.value, abs=1e-7)
    assert general.error_bound < 1e-6
