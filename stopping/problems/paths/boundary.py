"""Where and when a rule stops, from a sample of paths."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stopping.exact import Vector
from stopping.problems.paths.rule import Rule
from stopping.problems.paths.simulator import World

if TYPE_CHECKING:
    from numpy.random import Generator

_PATHS, _DRAWN, _FEWEST = 20_000, 12, 20
_SHARP = 0.995


class Boundary(NamedTuple):
    """It is in the state if that is one number, and otherwise in the payoff."""

    #: By step: the one level that best parts stopping from going on, and the chance of stopping.
    edges: Vector
    chances: Vector
    #: "more" or "less".
    side: str
    #: The share of all choices that those levels get right.
    fit: float
    #: A few paths, one a column.
    samples: Vector
    #: By step, each range of the state in which the rule stops; empty unless that is one number.
    regions: list[list[tuple[float, float]]]

    @property
    def is_sharp(self) -> bool:
        """Whether those levels may be given as the rule."""
        return not 0 < self.fit < _SHARP


def boundary_of(world: World, rule: Rule, generator: Generator) -> Boundary:
    states, waiting = world.starts(_PATHS), np.ones(_PATHS, dtype=bool)
    edges, chances = np.full((2, world.steps + 1), np.nan), np.zeros(world.steps + 1)
    right, asked, samples = np.zeros(2), 0, []
    regions = []
    for time in range(world.steps + 1):
        gains = world.gains(states, time)
        levels = states.ravel() if world.start.size == 1 else gains / world.factor(time)
        stops = rule(states, time, gains) if time < world.steps else waiting
        samples.append(levels[:_DRAWN].copy())
        chances[time], waiting = np.mean(waiting & stops), waiting & ~stops
        if world.start.size == 1 and time < world.steps:
            regions.append(_regions(levels, stops))
        if time < world.steps and _FEWEST <= stops.sum() <= _PATHS - _FEWEST:
            order = np.argsort(levels)
            # How many choices are right if the rule is to stop past each place, and before it.
            past = np.cumsum(~stops[order]) + stops.sum() - np.cumsum(stops[order])
            for side, scores in enumerate((past[:-1], _PATHS - past[:-1])):
                best = int(scores.argmax())
                edges[side, time] = levels[order[best : best + 2]].mean()
                right[side] += scores[best]
            asked += _PATHS
        if time < world.steps:
            states = world.moved(states, time, generator)
    side = int(right.argmax())
    return Boundary(
        edges[side],
        chances,
        ("more", "less")[side],
        float(right[side] / (asked or 1)),
        np.array(samples),
        regions,
    )


def _regions(levels: Vector, stops: Vector) -> list[tuple[float, float]]:
    """A range that only a few paths fall in joins the one before it."""
    order = np.argsort(levels)
    levels, stops = levels[order], stops[order]
    starts = np.append(0, np.flatnonzero(stops[1:] != stops[:-1]) + 1)
    starts = starts[np.diff(starts, append=len(stops)) >= _FEWEST]
    if not len(starts):
        return []
    starts = starts[np.append(True, stops[starts[1:]] != stops[starts[:-1]])]
    cuts = [-np.inf, *((levels[starts[1:] - 1] + levels[starts[1:]]) / 2).tolist(), np.inf]
    return [(cuts[i], cuts[i + 1]) for i in np.flatnonzero(stops[starts]).tolist()]
