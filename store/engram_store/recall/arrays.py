"""The few array operations that ranking needs beyond numpy's own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Arrays with an entry for each passage or edge are 32 bits wide, which halves both memory and time.
Integers = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def locate(ordered: Integers, wanted: Integers) -> tuple[Integers, Flags]:
    """Where the wanted values that are present stand in an ascending array, and which those are."""
    if not len(ordered):
        return wanted[:0], np.zeros(len(wanted), bool)
    indices = np.searchsorted(ordered, wanted)
    present = ordered.take(indices, mode="clip") == wanted
    return indices[present], present


def largest(values: Floats, count: int) -> Integers:
    """The positions of the largest values above zero, the largest first."""
    highest = values.max(initial=0)
    for floor in (highest / 4, highest / 64, 0):  # the first is enough as a rule, and leaves few to order
        if len(indices := np.flatnonzero(values > floor)) >= count:
            break
    if len(indices) > count:
        kept = values[indices]
        indices = indices[kept >= np.partition(kept, -count)[-count]]
    return indices[np.argsort(-values[indices], kind="stable")][:count]


def ranges(starts: Integers, counts: Integers) -> Integers:
    """Several ranges, one after the other."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def summed(indices: Integers, values: Floats, size: int) -> Floats:
    return np.bincount(indices, values, size).astype(np.float32)


def relative(values: Floats) -> Floats:
    """As shares of the largest."""
    return values / (float(values.max(initial=0)) or 1)


def values_at(ordered: Integers, values: Floats, wanted: Integers) -> Floats:
    """The values that stand beside the wanted keys of an ascending array, and zero for the others."""
    indices, present = locate(ordered, wanted.ravel())
    found = np.zeros(wanted.size)
    found[present] = values[indices]
    return found.reshape(wanted.shape)
