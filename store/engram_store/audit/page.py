"""One Markdown file under audit."""

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

from engram_store.audit.report import AuditFinding, fingerprint
from engram_store.model.audit_settings import Rule
from engram_store.sources.notes.files import is_generated
from engram_store.sources.notes.front_matter import read_front_matter
from engram_store.sources.notes.markdown import outline
from engram_store.text.plain import one_line, word_set
from engram_store.text.prose import HIDDEN, read_prose

EVIDENCE_LENGTH = 400
NOTE_LINK = re.compile(r"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)")  # a wikilink or a Markdown link

_LOGS = word_set("changelog changes log news")
_BOILERPLATE = word_set("code_of_conduct licence license")
_ENTRY_POINTS = word_set("agents claude contributing gemini readme security")
_DATED_NAME = re.compile(r"\d{4}-(?:\d\d-\d\d|W\d\d)")


class Page:
    def __init__(self, path: Path, name: str, text: str) -> None:
        self.path = path
        self.name = name  # from the audited folder, with "/"
        self.text = text
        self.outline = outline(text, name)
        self.front_matter = read_front_matter(text)
        prose = read_prose(text, self.front_matter.end)
        self.prose, self.headings = prose.text, prose.headings
        self.is_generated = is_generated(text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def is_conventional(self) -> bool:
        """Whether tools and people find it by its name alone, as they do a README."""
        stem = self.path.name.lower().partition(".")[0]
        return stem in _LOGS | _BOILERPLATE | _ENTRY_POINTS or ".claude" in self.name.split("/")

    @cached_property
    def is_record(self) -> bool:
        """Whether it is a log, a daily note, a licence or generated: a file that is not kept up to date."""
        stem = self.path.stem.lower()
        return self.is_generated or stem in _LOGS | _BOILERPLATE or bool(_DATED_NAME.fullmatch(stem.upper()))

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def has_prose(self, line: int) -> bool:
        start = self._line_starts[line - 1]
        return bool(self.prose[start : start + min(len(self.lines[line - 1]), EVIDENCE_LENGTH)].strip(HIDDEN))

    def quote(self, line: int) -> str:
        return one_line(self.lines[line - 1][: 10 * EVIDENCE_LENGTH], EVIDENCE_LENGTH)

    def finding(self, rule: Rule, line: int, message: str, fix: str, about: str = "") -> AuditFinding:
        """`about` tells apart several findings of one rule in this page."""
        return AuditFinding(
            rule=rule,
            path=str(self.path),
            line=line,
            message=message,
            evidence=self.quote(line),
            fix=fix,
            fingerprint=fingerprint(rule, str(self.path), about),
        )

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]
