"""What a redaction rule consists of."""

import re
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from engram_store.text.plain import Span


class Rule(Struct, dict=True):
    """One form of secret. Its pattern is tried only where one of its triggers starts, in any case.

    The group `secret` is replaced if `accepts` agrees. To keep redaction linear, a pattern may read
    without bound only when it is then sure to match and be accepted.

    In a sample, « and » enclose what must go, and {36} stands for 36 random letters and digits:
    {36x} for hexadecimal, {36U} for capitals and digits, {36d} for digits.
    """

    name: str
    triggers: tuple[str, ...]
    pattern: str
    samples: tuple[str, ...]
    accepts: Callable[[re.Match[str]], bool] | None = None
    lead: int = 0  # characters that the pattern starts before its trigger

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def find(self, text: str, at: int) -> Span | None:
        match = self.regex.match(text, at - self.lead) if at >= self.lead else None
        if match and (self.accepts is None or self.accepts(match)):
            return match.span("secret")
        return None
