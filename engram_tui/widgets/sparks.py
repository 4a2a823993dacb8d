"""Weekly counts in a few cells."""

import math
from collections.abc import Sequence

from textual.content import Content

_BRAILLE = 0x2800
_LEFT, _RIGHT = (0x40, 0x44, 0x46, 0x47), (0x80, 0xA0, 0xB0, 0xB8)  # one to four dots, from the bottom


def sparks(weekly: Sequence[int], colour: str) -> Content:
    """Two weeks a cell. A week with anything in it always stands above one with nothing."""
    most = max(*weekly, 2)
    levels = [math.ceil(3 * count / most) for count in weekly]
    cells = (
        (chr(_BRAILLE + _LEFT[left] + _RIGHT[right]), colour if left or right else "$foreground 20%")
        for left, right in zip(levels[::2], levels[1::2], strict=True)
    )
    return Content.assemble(*cells)
