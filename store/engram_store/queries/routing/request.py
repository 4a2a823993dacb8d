"""Read a question into its parts: intent, subject, period, project and agent."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz.distance import OSA

from engram_store.model.periods import Period, find_period, impossible_day
from engram_store.model.records import Document
from engram_store.queries.routing.cues import ABOUT_CONTENT, CUES, UNITS, Cue, Intent
from engram_store.text.common_words import is_common, is_filler
from engram_store.text.plain import STOP_WORDS, word_set

_LONGEST_QUESTION = 200  # characters; a longer one describes something, unless it is a pasted error
_LONGEST_SUBJECT = 6  # words
_WORD = re.compile(r"(?:--)?\w(?:[\w./@:+#-]*[\w+#])?|\.\w[\w./-]*\w")
_REWORDINGS = (
    (r"\b(what|where|how|when)['’]?s\b", r"\1 is"),
    (r"\b(what|where|how|when)['’]d\b", r"\1 did"),
    (r"\bcan['’]t\b", "cannot"),
    (r"n['’]t\b", " not"),
    (r"['’]ve\b", " have"),
    (r"['’]m\b", " am"),
    (r"['’](?:s|re|d|ll)\b", ""),
    (r"\b(?:my|our) (week|month|year)\b|\b(week|month)ly(?= (?:update|report|summary|recap))", r"this \1\2"),
    (r"\bmy day\b", "today"),
    (r"\b(most|frequently|often|recently)-(?=[a-z]+\b(?![./-]\w))", r"\1 "),
    (r"\b(?:work[ -])?in-progress\b|\bwip\b", "in progress"),
    (r"\bgotten\b", "got"),
    (r"\bsum up\b", "summarise"),
    (r"\b(?:walk|take|talk|run) (?:me|us) through\b", "tell me"),
)
_ORIGIN = re.compile(
    r"(?i)(?<![\w/.-])(?:(?P<commit>(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}|(?<=commit )[0-9a-f]{7,40})"
    r"|(?:pr|pull request) ?#?(?P<pull_request>\d+)|(?P<line>[\w./-]+\.[a-z]+:\d+))(?![\w-])"
)
STAND_UP = re.compile(r"(?i)\b(?:daily )?(?:stand[ -]?up|scrum)\b")
_RECENTLY = re.compile(r"(?i)\b(?:(?<!most )(?<!how )recent(?:ly)?|lately|of late)\b")
_ALL_TIME = re.compile(r"(?i)\b(?:so far|to date|(?:of )?all[ -]time|in total|overall|altogether)\b")
_OWN_VERB = re.compile(
    r"(?i)\b(?:what|which \w+|how many \w+) (?:did|have|was|were) (?:i|we)(?: been)? (\w+)"
)
_MAYBE_A_TIME = re.compile(r"\b(?:[Qq][1-4]|May(?! I\b)|20\d\d)\b")
_FEW = re.compile(r"\d\d?")  # as in "the top 5 files"
_NUMBERED = re.compile(r"(?i)\b(?:issue|ticket|bug) #?\d")
_PREAMBLE = re.compile(r"(?i)(?:i|it|hi|hello|good|back|just)\b.*[,.;!—] *(?=(?:so )?(?:what|where)\b)")
_COMPARING = re.compile(r"(?i)\b(?:more|busier|less|fewer|compare\w*|versus|vs)\b")
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it(?! been)|its|that(?! (?:is|are|was|were|i|we|needs?)\b)|this|these|those|they|them)\b"
    r"(?! (?:project|repo|session))"
)
_CARRIES_ON = re.compile(
    r"(?i)(?:(?:and|but|ok|so),? )*(?:and|what about|how about|same for|now|only|just)\b"
)
_OWN_QUESTION = re.compile(r"(?i)\b(?:what|why|how|when|where|which|who|did|does|is|was)\b")
_ASKING = word_set("""
    actually already anything approximately basically describe else ever exactly far get give got happened
    hey know leave left link list overview really remember remind roughly see show still stuff
    summarise summarize summary tell thing things using want
""")
# These name no subject by themselves, though "session list" or "build log" is one.
_OF_THE_HISTORY = word_set("""
    accomplished accomplishments achievements active activity afternoon agent agents ai api boss branch
    breakdown brief bug bugs busy code coding commits conversation conversations date day days digest draft
    edits engram evening feature features fixes focus focused git highlights history issues item items job log
    manager meeting memory merged month morning night notes open opened overview plan progress project
    projects push pushed recap recorded repo report repository retro review session sessions shipped state
    status summarise summarize summary task tasks team tickets time timeline topics update week weekly work
    worked working year
""")
_CUE_SPELLINGS = word_set("""
    command commits december evolution evolve february first happened history january last many month
    november october outstanding september session sessions timeline tokens unfinished week what when where
    which working yesterday
""")
_LONG_ENOUGH_FOR_A_TYPO = 7


class KnownNames(Struct, frozen=True):
    """What a question may call the projects and agents in scope, in lower case."""

    projects: Collection[str] = ()
    agents: Mapping[str, str] = {}  # each with the agent's own name


class HistoryRequest(Struct, frozen=True):
    """One thing that a question may be asking for."""

    text: str
    intent: Intent = "work"
    subject: tuple[str, ...] = ()  # words, as typed
    period: Period | None = None
    project: str = ""  # a key of `KnownNames.projects`
    agent: str = ""
    unit: str = ""  # what is counted or ranked: a key of UNITS
    impossible_day: str = ""  # as typed, such as "February 30"

    @property
    def topic(self) -> str:
        return " ".join(self.subject)

    @property
    def names_a_time(self) -> bool:
        return bool(self.period or self.impossible_day)

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        return (self.period.start, self.period.end) if self.period else (None, None)

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:{pattern})\b", self.text))

    def admits(self, session: Document, at: float | None = None) -> bool:
        """Whether a session, or a moment in it, is of the agent and the period that were asked about."""
        if self.agent not in ("", session.agent):
            return False
        if self.period is None:
            return True
        return self.period.overlaps(session.started, session.ended) if at is None else self.period.holds(at)


class Interpretation(Struct, frozen=True):
    parts: HistoryRequest  # all that the question names, whatever it wants
    requests: list[HistoryRequest]  # the likeliest first; none if it is about content


def read_request(
    question: str, today: date, names: KnownNames, earlier: Interpretation | None = None
) -> Interpretation:
    """A follow-up takes what it leaves unsaid from the `earlier` question."""
    text = _normalised(question)
    if slip := impossible_day(text, today):
        text = text.replace(slip[0], " ")
    period, rest = _take_period(text, today)
    project, rest = _take_name(names.projects, rest)
    agent, without_agent = _take_name(names.agents, rest)
    parts = HistoryRequest(question, "work", _subject(rest), period, project)
    parts = replace(parts, impossible_day=slip[0] if slip else "")
    requests = list(_comparison(parts, rest, today)) or list(_requests(parts, rest))
    # "How did my last session end?" is not about "end", if it can be read as having no subject.
    requests.sort(key=lambda each: bool(each.subject) and _names_nothing(each.subject, rest))
    if preamble := _PREAMBLE.match(rest):
        requests += [
            each for each in _requests(parts, rest[preamble.end() :]) if each.intent in ("status", "open")
        ]
    if agent:  # "how many Codex sessions?" names a filter; "the Codex reader" is a subject
        filtered = _requests(replace(parts, agent=names.agents[agent]), without_agent)
        requests = [each for each in filtered if not each.subject] + requests
    parsed = Interpretation(parts, requests)
    return _following(earlier, parsed, rest) if earlier else parsed


def with_subject_of(correction: Interpretation, earlier: Interpretation) -> Interpretation:
    """The earlier question, asked again about what the later message names."""
    named = correction.parts
    changes = {name: value for name in ("subject", "period", "project") if (value := getattr(named, name))}
    if named.names_a_time:
        changes["impossible_day"] = named.impossible_day
    requests = [replace(each, **changes) for each in earlier.requests]
    takes_subject = [each for each, old in zip(requests, earlier.requests, strict=True) if old.subject]
    return Interpretation(replace(earlier.parts, **changes), takes_subject if named.subject else requests)


def _following(earlier: Interpretation, parsed: Interpretation, rest: str) -> Interpretation:
    named = parsed.parts
    if (named.subject or named.names_a_time or named.project) and _only_carries_on(named.text, rest):
        return with_subject_of(parsed, earlier)
    if not _POINTS_BACK.search(rest) or parsed.parts.period:
        return parsed
    before = earlier.requests[0] if earlier.requests else earlier.parts
    parts = replace(parsed.parts, subject=before.subject, project=before.project)
    if not before.subject:
        parts = replace(parts, period=before.period)
    requests = [each for each in parsed.requests if each.subject]
    inheriting = list(_requests(parts, rest, before.subject))
    has_own_subject = requests and parsed.requests[0].subject  # by its likeliest reading
    return Interpretation(parts, inheriting if inheriting and not has_own_subject else requests)


def _only_carries_on(question: str, rest: str) -> bool:
    """As "and in May?" does, which asks nothing of its own."""
    if not _CARRIES_ON.match(question) or _OWN_QUESTION.search(_CARRIES_ON.sub("", rest, 1)):
        return False
    return all(cue.remove_from(rest) is None for cue in CUES)


def _requests(parts: HistoryRequest, text: str, inherited: tuple[str, ...] = ()) -> Iterator[HistoryRequest]:
    if origin := _ORIGIN.search(text):
        kind = str(origin.lastgroup)
        yield replace(parts, intent="origin", subject=(origin[kind],), unit=kind.replace("_", " "))
    if ABOUT_CONTENT.search(text) or (origin and _is_only_about(origin, text)):
        return
    is_recent = bool(_RECENTLY.search(text))
    is_stand_up = bool(STAND_UP.search(text))
    text = _ALL_TIME.sub(" ", STAND_UP.sub(" ", _RECENTLY.sub(" ", text)))
    text = " ".join(text.split())
    is_about_a_time = parts.names_a_time or is_recent or is_stand_up
    for cue in CUES:
        is_too_long = len(text) > _LONGEST_QUESTION and cue.intent != "fix"
        if is_too_long or (rest := cue.remove_from(text)) is None:
            continue
        subject = _subject_for(cue, rest, text) or inherited
        if _fits(cue, subject) and not (cue.intent == "status" and is_about_a_time and not subject):
            yield replace(parts, intent=cue.intent, subject=subject, unit=_unit(text))
    if is_about_a_time and not inherited and _names_nothing(_subject(text), text):
        yield replace(parts, subject=())


def _is_only_about(origin: re.Match[str], text: str) -> bool:
    """As "where did PR 94 come from?" is, which must not be read as asking for all pull requests."""
    rest = text.replace(origin[0], " ")
    return _names_nothing(_subject(rest), rest)


def _comparison(parts: HistoryRequest, text: str, today: date) -> Iterator[HistoryRequest]:
    """As "did I work more in April or in May?" asks for."""
    one, (other, rest) = parts.period, find_period(text, today)
    if one and other and _COMPARING.search(rest) and _names_nothing(_subject(rest), rest):
        days = (one.last - one.first).days
        unit = "month" if days > 7 else "week" if days else "day"
        both = Period(min(one.start, other.start), max(one.end, other.end))
        yield replace(parts, intent="ranking", subject=(), period=both, unit=unit)


def _fits(cue: Cue, subject: tuple[str, ...]) -> bool:
    if not subject:
        return cue.subject != "required"
    return cue.subject != "never" and (len(subject) <= _LONGEST_SUBJECT or cue.intent in ("fix", "command"))


def _subject_for(cue: Cue, rest: str, text: str) -> tuple[str, ...]:
    """Everyday words are a subject only to a cue that cannot do without one."""
    subject = _subject(rest)
    if subject[1:] and subject[-1].lower() in ("session", "sessions"):  # "the Dependabot session"
        subject = subject[:-1]
    return () if cue.subject != "required" and _names_nothing(subject, text) else subject


def _subject(text: str) -> tuple[str, ...]:
    words = dict.fromkeys(_WORD.findall(text))
    return tuple(word for word in words if word.lower() not in STOP_WORDS and word.lower() not in _ASKING)


def _names_nothing(words: tuple[str, ...], text: str) -> bool:
    """The verb of "what did I wrestle with?" is no subject, whichever verb it is."""
    verbs = _OWN_VERB.findall(text)
    return not _NUMBERED.search(text) and all(
        is_filler(word) or word.lower() in _OF_THE_HISTORY or word in verbs or _FEW.fullmatch(word)
        for word in words
    )


def _unit(text: str) -> str:
    """The first that is named."""
    matches = ((re.search(rf"(?i)\b(?:{words})\b", text), unit) for unit, words in UNITS.items())
    return min(((match.start(), unit) for match, unit in matches if match), default=(0, ""))[1]


def _take_period(text: str, today: date) -> tuple[Period | None, str]:
    """Words such as "Q3" and "May" need no "in" if nothing else is named, as in "Q3 summary"."""
    period, rest = find_period(text, today)
    if period is None:
        unmarked, without = find_period(_MAYBE_A_TIME.sub(r"in \g<0>", text), today)
        if unmarked and _names_nothing(_subject(without), without):
            return unmarked, without
    return period, rest


def _take_name(names: Collection[str], text: str) -> tuple[str, str]:
    """The longest name in the text, and the text without it. A plain word needs "in" before it."""
    lowered = text.lower()
    for name in sorted(names, key=lambda name: (name not in lowered, -len(name))):
        words = re.split(r"[ _-]", name)
        if not all(word in lowered for word in words):
            continue
        spelling = "[ _-]?".join(map(re.escape, words))
        marked = rf"(?:the )?{spelling} (?:project|repo(?:sitory)?)|(?:project|repo|in) {spelling}"
        pattern = marked if is_common(name) else f"{marked}|{spelling}"
        if match := re.search(rf"(?i)(?<![\w/.-])(?:{pattern})(?![\w/-]|\.\w)", text):
            return name, f"{text[: match.start()]} {text[match.end() :]}"
    return "", text


def _normalised(question: str) -> str:
    text = " ".join(question.split())
    for pattern, replacement in _REWORDINGS:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return re.sub(r"(?<!\S)[A-Za-z]{4,}(?![\w/.-]\w)", lambda word: _respelt(word[0]), text)


def _respelt(word: str) -> str:
    """Correct a cue word that has two letters swapped, or any one typo if it is long."""
    typed = word.lower()
    if typed in _CUE_SPELLINGS or is_common(typed):
        return word
    for spelling in sorted(_CUE_SPELLINGS):
        may_be_typo = len(spelling) >= _LONG_ENOUGH_FOR_A_TYPO or sorted(spelling) == sorted(typed)
        if may_be_typo and OSA.distance(typed, spelling, score_cutoff=1) == 1:
            return spelling
    return word
