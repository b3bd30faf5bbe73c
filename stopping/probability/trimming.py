"""The total of many like dice, less a few of the highest and the lowest.

Say that p dice are under the face f, and let e be the face before it. For any throw,

    x^-(the b lowest) = sum over f with p < b of x^-(those p) * (x^-f(b - p) - x^-e(b - p)),

since the terms telescope. The same holds from the top. Taken together, they leave the other dice
free to show any face from a lowest to a highest, so each range of faces costs one power.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations_with_replacement
from typing import NamedTuple

from stopping.limits import Budget


class Placement(NamedTuple):
    #: How many dice lie outside the range, and the ways for them to do so.
    outside: int
    ways: int
    #: What the other dropped dice take from the total.
    taken: int


def trimmed_total(
    die: Sequence[int], count: int, highest: int, lowest: int, budget: Budget
) -> list[int]:
    """The weights of the total, from 0 up. `die` has those of the faces 0, 1, 2 and so on."""
    from flint import fmpz_poly

    faces = [face for face, weight in enumerate(die) if weight]
    weights = [die[face] for face in faces]
    bottoms = list(_terms(faces, weights, lowest))
    tops = list(_terms(faces[::-1], weights[::-1], highest))[::-1]
    ranges = len(faces) * (len(faces) + 1) / 2 if highest and lowest else len(faces)
    bits = count * len(die) * count * sum(die).bit_length()
    budget.charge(ranges * (bits / 30 + 30 * (highest + 1) * (lowest + 1) + 300))

    # No power of x may be negative, so all are raised by the most that can be taken.
    lift, most_outside = (highest + lowest) * faces[-1], max(highest - 1, 0) + max(lowest - 1, 0)
    total = fmpz_poly()
    for low, high in combinations_with_replacement(range(len(faces)), 2):
        if not (bottoms[low] and tops[high]):
            continue
        by_outside: dict[int, Counter[int]] = defaultdict(Counter)
        for bottom in bottoms[low]:
            for top in tops[high]:
                outside = bottom.outside + top.outside
                ways = math.comb(outside, top.outside) * bottom.ways * top.ways
                by_outside[outside][lift - bottom.taken - top.taken] += ways
        inside = fmpz_poly([0] * faces[low] + list(die[faces[low] : faces[high] + 1]))
        factor = fmpz_poly()
        for outside in range(most_outside + 1):
            terms = fmpz_poly([by_outside[outside][power] for power in range(lift + 1)])
            factor = factor * inside + terms * math.comb(count, outside)
        total += factor * inside ** (count - most_outside)
    return [int(weight) for weight in total.coeffs()[lift:]]


def _terms(faces: Sequence[int], weights: Sequence[int], dropped: int) -> Iterator[list[Placement]]:
    """For each face, counted from the end at which dice are dropped, the terms of its sum."""
    yield [Placement(0, 1, dropped * faces[0])]
    for before, face, passed in zip(faces, faces[1:], accumulate(weights), strict=False):
        terms = []
        for outside in range(dropped):
            terms.append(Placement(outside, passed**outside, (dropped - outside) * face))
            terms.append(Placement(outside, -(passed**outside), (dropped - outside) * before))
        yield terms
