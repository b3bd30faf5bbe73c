"""Sums too large to count exactly, in floats.

The Fourier transform of a sum is the product of its parts' transforms. Only a window around the
mean is computed: by Bernstein's inequality under 1e-18 of the chance lies outside it.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stopping import limits
from stopping.exact import EPSILON, Vector
from stopping.probability.weights import Lattice, common_step

_OUTSIDE = 1e-18
_MEND = "Use fewer dice or fewer faces."


class Summand(NamedTuple):
    """`copies` independent draws from exact `outcomes` with float `chances`."""

    outcomes: Sequence[Any]
    chances: Vector
    copies: int = 1


def fourier_sum(parts: Sequence[Summand]) -> tuple[Vector, Vector, float]:
    """The outcomes and chances of the sum, and a bound on the error in any event's chance."""
    lattices = [Lattice.under(part.outcomes) for part in parts]
    step = common_step(lattice.step for lattice in lattices) or 1
    # Past this, floats cannot tell the points of a lattice apart.
    widest = max(lattice.span * lattice.step // step for lattice in lattices)
    limits.check(widest, 2**50, "possible totals", _MEND)
    low = sum(lattice.low * part.copies for lattice, part in zip(lattices, parts, strict=True))
    offsets = [
        np.array([(x - lattice.low) // step for x in part.outcomes], dtype=float)
        for lattice, part in zip(lattices, parts, strict=True)
    ]
    first, last = _window(parts, offsets)
    limits.check(last - first + 1, limits.OUTCOMES, "outcomes", _MEND)

    size = 1 << (last - first).bit_length()
    spectrum = np.ones(size // 2 + 1, dtype=complex)
    for part, steps in zip(parts, offsets, strict=True):
        wrapped = np.bincount((steps % size).astype(np.intp), part.chances, size)
        spectrum *= np.fft.rfft(wrapped) ** part.copies
    chances = np.roll(np.fft.irfft(spectrum, size), -(first % size))[: last - first + 1]

    # Each factor brings a relative error of a few roundings to each frequency that matters.
    rounding = 4 * EPSILON * (sum(part.copies for part in parts) + math.log2(size))
    noise = rounding * float(np.abs(spectrum).mean())
    visible = np.flatnonzero(chances > noise)
    dropped = float(np.abs(chances).sum() - chances[visible].sum())
    error = rounding * math.sqrt(size) * float(np.linalg.norm(chances)) + 2 * abs(dropped)
    start = low + first * step
    small = isinstance(start, int) and isinstance(step, int) and abs(start) + size * step < 2**62
    outcomes = start + step * (visible if small else visible.astype(object))
    return outcomes, chances[visible], error + _OUTSIDE


def _window(parts: Sequence[Summand], offsets: Sequence[Vector]) -> tuple[int, int]:
    """`offsets` are each part's outcomes, in steps above its lowest."""
    mean = variance = widest = 0.0
    top = 0
    for part, steps in zip(parts, offsets, strict=True):
        centre = float(steps @ part.chances)
        mean += part.copies * centre
        variance += part.copies * float((steps - centre) ** 2 @ part.chances)
        widest = max(widest, float(np.abs(steps - centre).max()))
        top += part.copies * int(steps.max())
    level = math.log(2 / _OUTSIDE)
    lean = level * widest / 3
    radius = lean + math.sqrt(lean**2 + 2 * level * variance)
    return max(0, math.floor(mean - radius)), min(top, math.ceil(mean + radius))
