"""The options that the assistant has just offered, and which of them the person's answer picks."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.commitments import OWN_WORDS
from engram_store.decisions.rules.wording import (
    INTERJECTION,
    INTERJECTIONS,
    is_procedure,
    shortened,
    split_reason,
    with_capital,
    without_asides,
)
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import LONGEST_CHOICE, Counterfactual, Draft
from engram_store.patterns import regex
from engram_store.text.plain import sentences

SHORT_ANSWER = 400  # characters
_MOST_OPTIONS = 5
_TELLING_TITLE = 3  # stems
_LOOKED_AT = 6000  # characters at the end of a reply

_ITEM = regex(
    r"\n([ \t]*+)(?:[-*] |#+ )?+(?:\*\*)?+"
    r"(?:((?:Option|Approach|Path|Alternative) )([1-9A-E])\b|\(?([1-9A-Ea-e])[.)](?=[ *]))"
    r"[ :.)—–-]*(.+)"
)
_BULLETS = regex(r"(?i)\b(?:choose|pick|either|options?|alternatives)\b.{0,20}:\n+((?:[-*] .+\n?){2,5})")
_CHOICE = regex(
    r"(?i)\b(?:options|alternatives|approaches|ways|paths|choices|possibilities|either|choose|pick|prefer"
    r"|option [1-9])\b"
    r"|\bwhich (?:one|way|do you|would you|direction)"
)
_TITLE_END = regex(r"\*\*|[.:] | [—–-] |:\Z| if you ")
_LABEL = regex(
    rf"(?i)\A{INTERJECTIONS}(?:(?:let'?s|i'?d|i'?ll|i|we|can we|can you) (?:just )?)?"
    r"(?:(?:do|use|take|try|pick|choose|implement|like|prefer|have|go (?:with|for)) )?"
    r"(?:(?:option|approach|number) ?\(?([1-9a-e])\b|[#(]?([1-9b-e]|(?-i:A)|a(?! (?!then\b)\w))\b"
    r"(?![.:,]\d|['/-]\w|[.:] \w+.*\n)"
    r"|the (first|second|third|last|latter|later|former)\b)"
)
_YES = regex(
    rf"(?i)(?:yes|yeah|yep|sure|agreed|sounds good)\b(?! ?,? but)|{INTERJECTIONS}"
    r"(?:(?:let'?s )?(?:do|try|implement|apply|fix|add|go with) (?:it|this|that|both|the fix)\b"
    r"|go ahead|go for it"
    r"|let'?s go\b|ship it|proceed|lgtm|makes sense|start implementing|(?<=ok)\W*\Z|(?<=okay)\W*\Z)"
)
_PICKING = regex(rf"(?i)(?:yes|yeah|yep|ok|okay)\b|{INTERJECTIONS}(?:let'?s|i like|i prefer|go with|use|do) ")
_CLAUSE_END = regex(r"[,;\n]|\. | because ")
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "last": -1, "latter": -1, "later": -1}
_ADVICE = regex(
    r"(?i)(?:my (?:recommendation|pick|vote)(?: is)?|i(?:['’]d| would)? "
    r"(?:recommend|lean towards?|go with|pick))\b[:* ]*"
    r"(?:option )?[#(]?([1-9a-e]\b)?",
)
_DRAWBACK = regex(
    r"(?i)(?:(?:(?<=[,;.] )but|\bcons?\W*:|downside\W*:?|trade-?off\W*:|however,) |(?=\brisky? ))(.+?)"
    r"(?:\.\s|\.?$)",
    re.MULTILINE,
)


class OfferedOption(Struct):
    label: str
    title: str
    summary: str  # the title, with its description if the title alone says too little
    body: str


class Offer(Struct):
    options: list[OfferedOption]
    text: str

    def advised(self) -> tuple[OfferedOption | None, str]:
        """The option that the assistant recommends, and its reason."""
        for found in _ADVICE.finditer(self.text):
            rest = self.text[found.start() : found.start() + 500]
            said = [rest[start:end] for start, end in sentences(rest)[:2]]
            option = self.labelled(found[1].lower()) if found[1] else self.named(said[0])
            if option:
                follows = said[1] if said[1:] and said[1].startswith(("It ", "That ")) else ""
                reason = split_reason(said[0])[1] or shortened(said[0].partition("**: ")[2] or follows)
                return option, reason
        return next((each for each in self.options if "(recommended" in each.body.lower()), None), ""

    def labelled(self, label: str) -> OfferedOption | None:
        if label in _ORDINALS:
            return next(iter(self.options[_ORDINALS[label] :]), None)
        return next((each for each in self.options if each.label == label), None)

    def named(self, sentence: str) -> OfferedOption | None:
        """The one option whose own words the sentence uses."""
        said = set(stems(sentence))
        titles = [set(stems(each.title)) for each in self.options]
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


def is_yes(prompt: str) -> bool:
    return len(prompt) < SHORT_ANSWER and _YES.match(prompt) is not None


def picked(prompt: str, replies: Sequence[str], commitment: Statement | None) -> Statement | None:
    """`replies` ended the last few turns, the latest last. `commitment` is the prompt's first firm one."""
    is_short = len(prompt) < SHORT_ANSWER
    label = _label_in(prompt) if is_short else ""
    if not (label or commitment or (is_short and _PICKING.match(prompt))):
        return None
    for reply in reversed(replies if len(label) == 1 else replies[-1:]):
        for offer in _offers(reply):
            if option := offer.labelled(label) if label else _option_meant(prompt, offer, commitment):
                return _pick(prompt, offer, option, None if label else commitment)
    return None


def _option_meant(prompt: str, offer: Offer, commitment: Statement | None) -> OfferedOption | None:
    if commitment:
        return offer.named(commitment.draft.chosen)
    first_clause = _CLAUSE_END.split(INTERJECTION.sub("", prompt), 1)[0]
    named = offer.named(first_clause) or offer.named(prompt.partition("\n")[0])
    return named or (offer.advised()[0] if is_yes(prompt) else None)


def _pick(prompt: str, offer: Offer, option: OfferedOption, commitment: Statement | None) -> Statement:
    """The person's own words for the choice, where they gave any, come before the assistant's."""
    advised, advised_because = offer.advised()
    others = [each for each in offer.options if each is not option][:_MOST_OPTIONS]
    draft = Draft(
        chosen=with_capital(option.summary),
        rejected=tuple(Counterfactual(each.title, _drawback(each.body)) for each in others),
        reason=split_reason(prompt.partition("\n")[0])[1] or (advised_because if advised is option else ""),
    )
    span = 0, min(len(prompt), OWN_WORDS)
    if commitment:
        own, span = commitment.draft, commitment.span
        draft.chosen, draft.subject, draft.reason = own.chosen, own.subject, own.reason or draft.reason
        named = {stem for each in own.rejected for stem in stems(each.option)}
        unnamed = [each for each in draft.rejected if not named or not named.issubset(stems(each.option))]
        draft.rejected = (*own.rejected, *unnamed)
    return Statement(draft, span, "commitment", option.body, " ".join(each.body[:300] for each in others))


def _label_in(prompt: str) -> str:
    """The "2" of "do 2", the "c" of "option C", the "latter" of "I like the latter"."""
    found = _LABEL.match(prompt, 0, 200)
    if not found or re.match(r"\)?(?:,| and| \+|&) ?(?:option )?[1-9b-e]\b", prompt[found.end() :]):
        return ""
    return (found[1] or found[2] or found[3]).lower()


def _offers(reply: str) -> list[Offer]:
    """Lists of alternatives, the last first. A list of steps or of findings is none."""
    text = "\n" + reply[-_LOOKED_AT:]
    return [Offer(each, text) for each in reversed([*_listed(text), _bulleted(text)]) if _is_choice(each)]


def _opening(title: str) -> str:
    return " ".join(title.lower().split()[:3])


def _is_choice(options: list[OfferedOption]) -> bool:
    titles = [each.title for each in options]
    return len(titles) > 1 and all(titles) and 3 * sum(map(is_procedure, titles)) < len(titles)


def _listed(text: str) -> Iterator[list[OfferedOption]]:
    """Numbered or lettered lists that the text around them presents as a choice."""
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


def _bulleted(text: str) -> list[OfferedOption]:
    """A list without labels, near the end of a reply, that is introduced as a choice."""
    found = _BULLETS.search(text[-1000:])
    lines = found[1].splitlines() if found else []
    is_labelled = any(_ITEM.match(f"\n{line}") for line in lines)
    return [] if is_labelled else [_option("", line[2:]) for line in lines]


def _option(label: str, text: str) -> OfferedOption:
    line = re.sub(r"(?i)\(recommended[^)]*\)", "", text.partition("\n")[0]).lstrip("*:—– ")
    title, *rest = _TITLE_END.split(line, 1)
    summary = title = without_asides(title, LONGEST_CHOICE)
    description = re.split(r"[.;] |, but ", "".join(rest).lstrip("*:—– "))[0].strip("()")
    if description and len(stems(title)) < _TELLING_TITLE:
        summary = without_asides(f"{title}: {description}", LONGEST_CHOICE)
    return OfferedOption(label.lower(), title, summary, text[:800].partition("\n\n\n")[0])


def _drawback(body: str) -> str:
    found = _DRAWBACK.search(body.split("\n\nMy ")[0])
    return shortened(found[1]) if found else ""
