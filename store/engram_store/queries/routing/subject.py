"""Find the sessions that deal with a question's subject, and the sentences that tell most about it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile

from msgspec import Struct

from engram_store.model.commits import Commit
from engram_store.model.records import Document, Passage
from engram_store.model.refs import Lane
from engram_store.queries.files import SessionEdits
from engram_store.queries.mentions import Mentioning
from engram_store.queries.routing.cues import CHANGE_TOLD
from engram_store.queries.routing.draft import code, quote
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.highlight import Highlighter
from engram_store.text.common_words import is_common, is_filler
from engram_store.text.plain import fold, word_set
from engram_store.text.statements import as_sentence, code_share, statements, tidy
from engram_store.text.stems import stem_all

QUOTE_LENGTH = 240
_WORD = re.compile(r"[^\W_]+")
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w*|[\w.-]+/[\w./-]+|[A-Z][a-z]+file|\.\w+")
# People add these to a name, as in "the SSH work", and the sessions seldom do.
_KINDS = word_set("command feature flag integration library mode option subcommand support system version")
_VAGUE = _KINDS | word_set("""
    approach code design functionality handling idea implementation logic project setup story task thinking
    topic value work
""")
_KNOWN_FILES = word_set("changelog readme")
_SLACK = 3  # other words that may stand among the subject's
_SUBSTANTIAL_WEIGHT = 3.0  # the weight of mentions from which a session deals with a subject
_MAIN_PROJECT_SHARE = 0.15  # of the weight in the project that has most
_WORKED_ON_SHARE = 0.25  # of the weight in the session that has most
_STEM_LENGTH = 6  # so that "conversion" meets "convert"
_MOST_READ = 12  # passages at each end of a session
_SPECULATION = re.compile(r"(?i)\b(?:if|would|could|might|should|maybe|probably|consider)\b")
FIGURE = re.compile(r"(?<![\w:.#/-])v?\d[\d,_.]*[\dk]\b")
_RETOLD = ("recap", "brief", "delegate")  # these repeat what was said earlier


class SubjectSentence(Struct, frozen=True):
    session: Document
    passage: Passage
    text: str  # ready to be shown
    worth: float  # 0 if it is no sentence, but a piece of a log or of code
    is_close: bool  # whether the subject's words stand together in it


class Subject:
    """It is found only where all its words meet, so that a route never answers about something else."""

    def __init__(self, request: HistoryRequest, memory: ScopedMemory) -> None:
        self._request = request
        self._memory = memory

    @property
    def name(self) -> str:
        return f"“{quote(' '.join(self._found[0]), 80)}”"

    @property
    def size(self) -> int:
        """In words that tell something."""
        return len(self._definite_stems)

    @property
    def sessions(self) -> list[Mentioning]:
        """The newest first."""
        return self._found[1]

    @cached_property
    def substantial(self) -> list[Mentioning]:
        """The sessions that do more than mention it in passing."""
        least = min(_SUBSTANTIAL_WEIGHT, max((each.weight for each in self.sessions), default=0) / 5)
        return [each for each in self.in_main_projects if each.weight >= least and each.in_lane(Lane.PROSE)]

    @cached_property
    def in_main_projects(self) -> list[Mentioning]:
        """The sessions of the projects where it matters. In another, the word mostly means something else."""
        weights: dict[str, float] = defaultdict(float)
        for each in self.sessions:
            weights[each.session.project_short_name] += each.weight
        least = _MAIN_PROJECT_SHARE * max(weights.values(), default=0)
        return [each for each in self.sessions if weights[each.session.project_short_name] >= least]

    @cached_property
    def worked_on(self) -> list[Mentioning]:
        """The sessions that have it in their title or in a commit, or that edited and mention it often."""
        committing = {session for session, _ in self.commits}
        least = _WORKED_ON_SHARE * max((each.weight for each in self.sessions), default=0)
        return [
            each
            for each in self.in_main_projects
            if each.session in committing
            or each.in_lane(Lane.TITLE)
            or (each.session.edits and each.weight >= least)
        ]

    @cached_property
    def devoted(self) -> set[Document]:
        """The sessions of `worked_on`, less those in which most commits are about something else."""
        total = Counter(session for session, _ in self._all_commits)
        own = Counter(session for session, _ in (*self.commits, *self.related_commits))
        return {each.session for each in self.worked_on if 2 * own[each.session] >= total[each.session]}

    @cached_property
    def commits(self) -> list[tuple[Document, Commit]]:
        """Those that name it, oldest first. With no subject, all of the request's period."""
        return [row for row in self._all_commits if not self._request.subject or self.covers(row[1].subject)]

    @cached_property
    def related_commits(self) -> list[tuple[Document, Commit]]:
        """Those that name it only in the body of their message, oldest first."""
        passages = {passage for each in self.in_main_projects for passage in each.in_lane(Lane.TOOL)}
        rows = [row for row in self._all_commits if row[1].passage in passages]
        return [row for row in rows if row[1].subject and not self.covers(row[1].subject)]

    @cached_property
    def _all_commits(self) -> list[tuple[Document, Commit]]:
        rows = self._memory.fact_rows(Commit, None, *self._request.bounds)
        return [
            (session, each) for session, each in rows if self._request.admits(session) and not each.amended
        ]

    @cached_property
    def edits(self) -> list[SessionEdits]:
        """If it is a file: the sessions that edited it, the latest first."""
        names = [word for word in self._request.subject if word.lower() not in ("file", *_VAGUE)]
        names = [f"{name.upper()}.md" if name.lower() in _KNOWN_FILES else name for name in names]
        if len(names) != 1 or not _FILE_NAME.fullmatch(names[0]):
            return []
        files = self._memory.files
        found = files.named(names[0])
        admits = self._request.admits
        return [each for each in files.history(*found) if any(admits(each.session, at) for at in each.times)]

    def covers(self, text: str, share: float = 1) -> bool:
        """Whether a short text, such as a commit's subject, holds this share of the subject's words."""
        wanted = self._definite_stems
        if share == 1 and not all(each[:-1] in fold(text) for each in wanted):
            return False  # saves stemming every commit; only a stem's last letter can differ from its word
        return len(wanted & short_stems(text)) >= share * len(wanted)

    @cached_property
    def _definite_stems(self) -> set[str]:
        words = self._request.subject
        return short_stems(" ".join([word for word in words if word.lower() not in _VAGUE] or words))

    def passages(self, mentioning: Mentioning) -> list[Passage]:
        """In order of time: the messages, else the tool calls. Of very many, the first and the last."""
        for lane in (Lane.PROSE, Lane.TOOL, Lane.TITLE):
            ids = mentioning.in_lane(lane)
            if len(ids) > 2 * _MOST_READ and not self._request.period:
                ids = ids[:_MOST_READ] + ids[-_MOST_READ:]
            passages = self._memory.library.passages_by_id(ids)
            passages = [each for each in passages if self._request.admits(mentioning.session, each.at)]
            if passages:
                own = [each for each in passages if each.kind not in _RETOLD]
                return sorted(own or passages, key=lambda each: each.at)
        return []

    def statements(self, mentioning: Mentioning) -> list[SubjectSentence]:
        """In order of time, the best of each passage."""
        return [self.statement(mentioning.session, passage) for passage in self.passages(mentioning)]

    def statement(self, session: Document, passage: Passage) -> SubjectSentence:
        """The passage's best sentence on the subject, else the words around it."""
        rated = [] if passage.origin == "tool" else list(self._rated(passage))
        if rated:
            worth, text = max(rated, key=lambda each: each[0])
            if self._is_close(text) or not self._is_close(passage.text):
                return SubjectSentence(
                    session, passage, quote(as_sentence(text), QUOTE_LENGTH), worth, self._is_close(text)
                )
        snippet = Highlighter(self._found[0]).snippet(passage.text, 160)
        shown = code(snippet) if passage.origin == "tool" else quote(tidy(snippet), 170)
        return SubjectSentence(session, passage, shown, 0, self._is_close(passage.text))

    def _is_close(self, text: str) -> bool:
        wanted = self._stems
        if len(self._found[0]) == 1:
            return bool(
                Highlighter([*self._found[0], *wanted] if len(wanted) == 1 else self._found[0]).spans(text)
            )
        held = _stems_in_order(text)
        starts = (at for at, each in enumerate(held) if each in wanted)
        return any(wanted.issubset(held[at : at + len(wanted) + _SLACK]) for at in starts)

    @cached_property
    def _stems(self) -> set[str]:
        return short_stems(" ".join(self._found[0]))

    def _rated(self, passage: Passage) -> Iterator[tuple[float, str]]:
        wanted = self._stems
        for sentence in statements(passage.text, typed=passage.origin == "person"):
            if share := len(wanted & short_stems(sentence)) / len(wanted):
                for_change = 0.6 if CHANGE_TOLD.search(sentence) else 0
                for_figure = 0.3 if FIGURE.search(sentence) else 0
                worth = share**2 * (1 + for_change + for_figure)
                worth *= 1 if self._is_close(sentence) else 0.7
                worth *= 0.6 if _SPECULATION.search(sentence) else 1
                worth *= 1 if passage.kind == "reply" else 0.7
                worth *= 1 - code_share(sentence) / 2
                yield worth * min(len(sentence) / 60, 1, QUOTE_LENGTH / len(sentence)), sentence

    @cached_property
    def _found(self) -> tuple[Sequence[str], list[Mentioning]]:
        mentions, words = self._memory.mentions, self._request.subject
        definite = [word for word in words if word.lower() not in _VAGUE]
        telling = list(dropwhile(is_filler, definite))  # the verb of "when did we tackle SSH?"
        # "The sync command" needs both its words, since "sync" alone is everywhere.
        is_a_kind = not _KINDS.isdisjoint(words) and all(map(is_common, definite))
        is_a_name = not definite or (is_a_kind and mentions.side_by_side(words))
        for tried in dict.fromkeys(map(tuple, (words if is_a_name else definite, definite, telling))):
            found = mentions.of(tried) if tried else []
            if found := [each for each in found if self._request.admits(each.session)]:
                return tried, found
        return words, []


def short_stems(text: str) -> set[str]:
    return set(_stems_in_order(text))


def _stems_in_order(text: str) -> list[str]:
    return [each[:_STEM_LENGTH] if each.isalpha() else each for each in stem_all(_WORD.findall(fold(text)))]
