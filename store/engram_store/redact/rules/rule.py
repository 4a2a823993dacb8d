"""What a redaction rule consists of."""

import re
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from engram_store.text.plain import Span

_LOOK_BACK = 200  # characters


class Rule(Struct, dict=True):
    """One form of secret. Its pattern is tried only where one of its triggers starts, in any case.

    The group `secret`, of `pattern` or of `behind`, is replaced if `accepts` agrees. To keep redaction
    linear, a pattern may read without bound only when it is then sure to match and be accepted.

    In a sample, « and » enclose what must go, and {36} stands for 36 random letters and digits:
    {36x} for hexadecimal, {36U} for capitals and digits, {36d} for digits.
    """

    name: str
    triggers: tuple[str, ...]
    pattern: str
    samples: tuple[str, ...]
    accepts: Callable[[re.Match[str]], bool] | None = None
    behind: str = ""  # a pattern that must end where the trigger starts

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    @cached_property
    def _behind(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{self.behind})\Z", re.ASCII)

    def find(self, text: str, at: int) -> list[Span]:
        """The secrets that belong to the trigger at this offset."""
        match = self.regex.match(text, at)
        if match and self.behind:
            before = self._behind.search(text, max(0, at - _LOOK_BACK), at)
            if not before or "secret" in before.re.groupindex:
                match = before
        return [match.span("secret")] if match and (self.accepts is None or self.accepts(match)) else []
