"""Regular expressions that are compiled on first use."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Each method is looked up here once, and from then on costs what the compiled pattern's does."""
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a module's constants. Compiling them all on import would take a third of a short command's time.

    Call the result's methods: the functions of `re` do not accept it.
    """
    return cast(re.Pattern[str], _Lazy(pattern, flags))
