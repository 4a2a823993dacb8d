"""Citations in an answer: numbered in the order they are made, and only of sources that exist."""

import re

_CODE = r"```.*?(?:```|\Z)|`[^`\n]*`?"
_NUMBERS = r"\d{1,4}(?: ?[,;–-] ?\d{1,4})*"
_CITATION = re.compile(
    rf"{_CODE}|(?P<gap> ?)[\[【](?:\^|source ?)?(?P<numbers>{_NUMBERS})[\]】]", re.DOTALL | re.IGNORECASE
)
_LOOKALIKE = re.compile(rf"{_CODE}|(?P<word>[\w.]*(?:\[{_NUMBERS}\])+)", re.DOTALL)
_UNFINISHED = re.compile(r"\s*[\[【][^\]】\n]{0,20}\Z")


def renumbered(text: str, offered: int) -> tuple[str, list[int]]:
    """The text citing [1], [2] and so on, and the position of each among the sources offered."""
    used: list[int] = []

    def cite(match: re.Match[str]) -> str:
        if not match["numbers"]:
            return match[0]
        real = [number - 1 for number in _listed(match["numbers"]) if 1 <= number <= offered]
        used.extend(position for position in real if position not in used)
        if real:
            return match["gap"] + "".join(f"[{used.index(position) + 1}]" for position in real)
        is_subscript = not match["gap"] and text[match.start() - 1 : match.start()].isalnum()
        return f"`{match[0]}`" if is_subscript and match["numbers"] == "0" else ""

    return _CITATION.sub(cite, text), used


def settled(text: str) -> str:
    """A growing text without the citation that it may be in the middle of."""
    return _UNFINISHED.sub("", text)


def uncited(text: str) -> str:
    return renumbered(text, 0)[0]


def quotable(text: str) -> str:
    """Stored text in which no `argv[1]` or footnote can pass for a citation."""
    return _LOOKALIKE.sub(lambda match: f"`{match[0]}`" if match["word"] else match[0], text)


def _listed(numbers: str) -> list[int]:
    listed: list[int] = []
    for part in re.split("[,;]", numbers):
        ends = [int(end) for end in re.findall(r"\d+", part)]
        listed += range(ends[0], ends[-1] + 1)
    return list(dict.fromkeys(listed))
