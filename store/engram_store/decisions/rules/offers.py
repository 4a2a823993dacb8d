"""The options that the assistant has just offered, and which of them the person's answer picks."""

import re
from collections.abc import Iterator

from msgspec import Struct

from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.leads import FILLER
from engram_store.decisions.rules.statements import is_procedure
from engram_store.decisions.rules.wording import LONGEST_CHOICE, brief, gist, headline, split_reason
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Counterfactual, Draft
from engram_store.text.plain import sentences

MOST_OPTIONS = 5
_LOOKED_AT = 6000  # characters at the end of a reply

_ITEM = re.compile(
    r"\n([ \t]*+)(?:[-*] |#+ )?+(?:\*\*)?+"
    r"(?:((?:Option|Approach|Path|Alternative) )([1-9A-E])\b|\(?([1-9A-Ea-e])[.)](?=[ *]))"
    r"[ :.)—–-]*(.+)"
)
_BULLETS = re.compile(r":\n+((?:[-*] .+\n?){2,5})")
_INVITES = re.compile(r"(?i)\b(?:choose|pick|either|options?|alternatives)\b[^\n]{0,20}\Z")
_CHOICE = re.compile(
    r"(?i)\b(?:options|alternatives|approaches|ways|paths|choices|possibilities|either|choose|pick|prefer"
    r"|option [1-9])\b"
    r"|\bwhich (?:one|way|do you|would you|direction)"
)
_TITLE_END = re.compile(r"\*\*|[.:] | [—–-] |:\Z| if you ")
_LABEL = re.compile(
    rf"(?i)\A{FILLER}(?:(?:let'?s|i'?d|i'?ll|i|we|can we|can you) (?:just )?)?"
    r"(?:(?:do|use|take|try|pick|choose|implement|like|prefer|have|go (?:with|for)) )?"
    r"(?:(?:option|approach|number) ?\(?([1-9a-e])\b|[#(]?([1-9b-e]|(?-i:A)|a(?! (?!then\b)\w))\b"
    r"(?![.:,]\d|['/-]\w|[.:] \w+.*\n)"
    r"|the (first|second|third|last|latter|later|former)\b)"
)
_ABSTRACT = re.compile(
    r"[A-Z][a-z]+(?:al|ion|ment|ive|ple|id|er|est)|Both|Neither|(?:\w+ ){1,2}(?:alternative|approach|fix|way)"
)
_SIDES = re.compile(
    r"(?i)\b(?:should (?:i|we|it)|(?:do|would) you (?:prefer|rather|want to)) (?!me )(?:use )?"
    r"([^?\n]+?),? or (?!not |should |do |would )([^?\n]+)\?\Z"
)
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "last": -1, "latter": -1, "later": -1}
_ADVICE = Cue(
    r"(?i)(?:my (?:recommendation|pick|vote)(?: is)?|i(?:['’]d| would)? "
    r"(?:recommend|lean towards?|go with|pick))\b[:* ]*"
    r"(?:option )?[#(]?([1-9a-e]\b)?",
    *("ecommend", " pick", " vote", " lean ", " go with"),
)
_DRAWBACK = re.compile(
    r"(?i)(?:(?:(?<=[,;.] )but|\bcons?\W*:|downside\W*:?|trade-?off\W*:|however,) |(?=\brisky? ))(.+?)"
    r"(?:\.\s|\.?$)",
    re.MULTILINE,
)


class Option(Struct):
    label: str
    title: str
    body: str


class Offer(Struct):
    options: list[Option]
    text: str

    def advised(self) -> tuple[Option | None, str]:
        """The option that the assistant recommends, and its reason."""
        for found in _ADVICE.find(self.text):
            rest = self.text[found.start() : found.start() + 500]
            said = [rest[start:end] for start, end in sentences(rest)[:2]]
            option = self.labelled(found[1].lower()) if found[1] else self.named(said[0])
            if option:
                follows = said[1] if said[1:] and said[1].startswith(("It ", "That ")) else ""
                reason = split_reason(said[0])[1] or gist(said[0].partition("**: ")[2] or follows)
                return option, reason
        return next((each for each in self.options if "(recommended" in each.body.lower()), None), ""

    def labelled(self, label: str) -> Option | None:
        if label in _ORDINALS:
            return next(iter(self.options[_ORDINALS[label] :]), None)
        return next((each for each in self.options if each.label == label), None)

    def named(self, sentence: str) -> Option | None:
        """The one option whose own words the sentence uses."""
        said, titles = set(stems(sentence)), [set(stems(each.title)) for each in self.options]
        own = [title.difference(*(other for other in titles if other is not title)) for title in titles]
        scores = [
            specificity(words & said) if specificity(words & said) >= 0.3 * specificity(words) else 0
            for words in own
        ]
        best = max(scores)
        if best >= max(0.6, min(0.25 * specificity(said), 1.2)) and sorted(scores)[-2] <= best / 2:
            return self.options[scores.index(best)]
        echoed = [each for each in self.options if _opening(each.title) in sentence.lower()]
        return echoed[0] if len(echoed) == 1 else None

    def decided(self, picked: Option) -> Draft:
        advised, reason = self.advised()
        others = [each for each in self.options if each is not picked][:MOST_OPTIONS]
        rejected = tuple(Counterfactual(each.title, _drawback(each.body)) for each in others)
        return Draft(
            chosen=headline(picked.title), rejected=rejected, reason=reason if advised is picked else ""
        )


def label_in(prompt: str) -> str:
    """The "2" of "do 2", the "c" of "option C", the "latter" of "I like the latter"."""
    found = _LABEL.match(prompt, 0, 200)
    if not found or re.match(r"\)?(?:,| and| \+|&) ?(?:option )?[1-9b-e]\b", prompt[found.end() :]):
        return ""
    return (found[1] or found[2] or found[3]).lower()


def offers(reply: str) -> list[Offer]:
    """Lists of alternatives, the last first. A list of steps or of findings is none."""
    text = "\n" + reply[-_LOOKED_AT:]
    lists = [*_listed(text), _bulleted(text)]
    if not any(lists):
        lists = [_either(text)]
    return [Offer(each, text) for each in reversed(lists) if _is_choice(each)]


def _opening(title: str) -> str:
    return " ".join(title.lower().split()[:3])


def _is_choice(options: list[Option]) -> bool:
    titles = [each.title for each in options]
    return len(titles) > 1 and all(titles) and 3 * sum(map(is_procedure, titles)) < len(titles)


def _listed(text: str) -> Iterator[list[Option]]:
    items = list(_ITEM.finditer(text))
    if len(items) < 2:
        return
    runs: dict[tuple[str, bool], list[int]] = {}
    groups = []
    for index, item in enumerate(items):
        label = (item[3] or item[4]).lower()
        style = item[2] or item[1], label.isdigit()
        if label in "1a":
            groups.append(runs.setdefault(style, []) if style not in runs else [])
            runs[style] = groups[-1]
        runs.get(style, []).append(index)
    ends = [item.start() for item in items[1:]] + [len(text)]
    for group in groups:
        first = items[group[0]]
        introduced = _CHOICE.search(
            text[max(first.start() - 120, 0) : first.start()].rstrip().rpartition("\n")[2]
        )
        asked = (
            group is groups[-1]
            and "?" in text[-200:]
            and _CHOICE.search(text, max(items[group[-1]].end(), len(text) - 1000))
        )
        if first[2] or introduced or asked or not (first[3] or first[4]).isdigit():
            yield [_option(items[i][3] or items[i][4], text[items[i].start(5) : ends[i]]) for i in group]


def _either(text: str) -> list[Option]:
    """The two sides of a closing "A or B?". An offer to do some work or to leave it is none."""
    question = text.rstrip()[-300:]
    sides = _SIDES.search(question) if question.endswith("?") and " or " in question else None
    options = [_option("", each) for each in sides.groups()] if sides else []
    return options if all(specificity(stems(each.title)) >= 0.6 for each in options) else []


def _bulleted(text: str) -> list[Option]:
    lists = _BULLETS.finditer(text, max(len(text) - 1000, 0))
    found = next((each for each in lists if _INVITES.search(text, each.start() - 35, each.start())), None)
    lines = found[1].splitlines() if found else []
    return (
        [] if any(_ITEM.match(f"\n{line}") for line in lines) else [_option("", line[2:]) for line in lines]
    )


def _option(label: str, text: str) -> Option:
    line = re.sub(r"(?i)\(recommended[^)]*\)", "", text.partition("\n")[0]).lstrip("*:—– ")
    title, *more = _TITLE_END.split(line, 1)
    title = brief(title, LONGEST_CHOICE)
    if more and _ABSTRACT.fullmatch(title):  # "Removal" says little without what follows it
        title = brief(f"{title}: {re.split(r'[.;] ', more[0].lstrip('*:—– '))[0]}")
    return Option(label.lower(), title, text[:800].partition("\n\n\n")[0])


def _drawback(body: str) -> str:
    found = _DRAWBACK.search(body.split("\n\nMy ")[0])
    return gist(found[1]) if found else ""
