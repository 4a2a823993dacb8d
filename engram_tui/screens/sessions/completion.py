"""Complete the names and values of search filters."""

import re
from collections.abc import Mapping, Sequence

from engram_store.recall.search_syntax import AUTHORS, FILTERS

_LAST_WORD = re.compile(r'(?:^|\s)-?(?:([A-Za-z]+):("[^"]*|\S*)|([a-z]{2,}))$')
_TIMES = ("today", "yesterday", "7d", "30d", "1y")
FIXED_VALUES = {"kind": ("session", "note", "chat"), "by": tuple(AUTHORS), "since": _TIMES, "until": _TIMES}


def completions(text: str, values: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """For each way to finish the last word: a label, and the whole text as it would be."""
    last = _LAST_WORD.search(text)
    if last is None:
        return []
    name, value, start = last.groups()
    if start:
        return [(f"{each}:", f"{text[: last.start(3)]}{each}:") for each in FILTERS if each.startswith(start)]
    typed = value.lstrip('"').casefold()
    fitting = [each for each in values.get(name.lower(), ()) if typed in each.casefold()]
    fitting.sort(key=lambda each: not each.casefold().startswith(typed))
    return [(each, f"{text[: last.start(2)]}{_quoted(each)} ") for each in fitting]


def _quoted(value: str) -> str:
    return f'"{value}"' if " " in value else value
