"""A plan for a `Decision` in words and tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from stopping.core.words import exactness_of, value_text
from stopping.formatting import MISSING, capital, listed, percent
from stopping.problems.process.words import constraint_sentences
from stopping.report.blocks import Block, Lead, Table

if TYPE_CHECKING:
    from stopping.problems.decision.plan import DecisionPlan
    from stopping.problems.decision.problem import Decision


def plan_blocks(plan: DecisionPlan) -> list[Block]:
    blocks: list[Block] = [Lead(plan.summary), *constraint_sentences(plan, show=position_text)]
    blocks.append(f"The {plan.objective.meaning(plan.problem.words)} is {value_text(plan)}.")
    if plan.problem.tests:
        blocks.append(beliefs_table(plan))
    return [*blocks, " ".join([*worth_sentences(plan), exactness_of(plan)]), plan.tree().chart()]


def position_text(position: object) -> str:
    return f"the finding {position}" if position else "the start"


def running(test: Hashable) -> str:
    name = str(test)
    if "test" in name.lower():
        return "run the test" if name.lower() == "test" else f"run the {name.removeprefix('the ')}"
    return f"run the {name} test"


def summary(plan: DecisionPlan) -> str:
    problem, first = plan.problem, plan.action()
    if first not in problem.tests:
        return f"{capital(str(first))}{', with no test' if problem.tests else ''}."
    by_action: dict[Hashable, list[str]] = defaultdict(list)
    for finding in problem.findings(first):
        by_action[plan.action(first, finding)].append(f"“{finding}”")
    *exceptions, (usual, _) = sorted(by_action.items(), key=lambda item: len(item[1]))
    if not exceptions:
        return f"{capital(running(first))}, and then {usual} whatever it finds."
    cases = "; ".join(
        f"if it finds {listed(findings, 'or')}, {action}" for action, findings in exceptions
    )
    return f"{capital(running(first))}. {capital(cases)}; otherwise {usual}."


def worth_sentences(plan: DecisionPlan) -> Iterator[str]:
    amount = plan.problem.words.amount
    for name, worth in plan.test_worth.items():
        cost = amount.in_full(plan.problem.tests[name].cost)
        yield (
            f"{capital(running(name).removeprefix('run '))} is worth up to {amount(worth)}, and "
            f"costs {cost}."
        )
    yield (
        f"Knowing the {plan.problem.words.position} for sure would be worth "
        f"{amount(plan.perfect_information)}."
    )


def beliefs_table(plan: DecisionPlan) -> Table:
    problem, rows = plan.problem, plan.rows()
    states = list(problem.prior)[:8]
    cells = [
        [
            "(no test)" if row["test"] is None else f"{row['test']}: {row['finding']}",
            str(row["action"]),
            MISSING if row["test"] is None else percent(row["chance"]),
            *(percent(row[f"chance of {state}"]) for state in states),
        ]
        for row in rows
    ]
    return Table(
        ["Finding", "Best action", "Its chance", *(capital(str(state)) for state in states)],
        cells,
        2,
    )


def input_table(problem: Decision) -> Table:
    amount, states = problem.words.amount, [str(state) for state in problem.prior]
    rows = [
        [f"{capital(problem.words.worth)} of “{action}”", *map(amount.in_full, amounts.values())]
        for action, amounts in problem.payoffs.items()
    ]
    for name, test in problem.tests.items():
        for finding in problem.findings(name):
            rows.append(
                [
                    f"Chance that {name} finds “{finding}”",
                    *(percent(row.get(finding, 0), 5) for row in test.findings.values()),
                ]
            )
    return Table(
        [problem.words.position.capitalize(), *states],
        [["Chance", *(percent(p, 5) for p in problem.prior.values())], *rows],
    )
