"""Decides which entities a document mentions, from that document and the vocabulary alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from typing import get_args

from engram_store.derive.entities.forms import (
    Form,
    Sign,
    capitalised_runs,
    forms_in,
    name_in,
    phrases,
    without_code,
)
from engram_store.derive.entities.vocabulary import Vocabulary
from engram_store.model.records import Mention, Passage, Shape
from engram_store.text.common_words import common_words, is_plain_english
from engram_store.text.names import entity_key

_Use = tuple[Form, list[int]]  # with a passage's id for each occurrence

_NO_SIGNS: dict[Sign, int] = dict.fromkeys(get_args(Sign), 0)
_RUNS = ("run", "deliberate")
_RECURRING_PHRASE = 2
_RECURRING_WORD = 5
_SAMPLED = 7  # one word in so many is enough to tell the language
_ENGLISH_SHARE = 0.3  # of common words; in other languages every word would pass for an unusual one


class MentionFinder:
    """Give it every prose passage of one document, then ask for the mentions."""

    def __init__(self) -> None:
        self._passages: defaultdict[Form, list[int]] = defaultdict(list)  # one entry an occurrence
        self._words = self._common_words = 0

    def add(self, passages: Iterable[Passage], vocabulary: Vocabulary) -> None:
        texts = []
        for passage in passages:
            body = without_code(passage.text)
            if vocabulary:
                self._note(passage.id, chain(vocabulary.find(passage.heading), vocabulary.find(body)))
            texts.append((passage.id, f"{passage.heading}\n {body}"))
        for forms_of in (self._tokens, capitalised_runs, phrases):  # a tenth faster than passage by passage
            for passage_id, text in texts:
                self._note(passage_id, forms_of(text))

    def _tokens(self, text: str) -> Iterator[Form]:
        words, is_common = text.split(), common_words().__contains__
        sample = words[::_SAMPLED]
        self._words += len(sample)
        self._common_words += sum(map(is_common, sample))
        return chain.from_iterable(map(forms_in, filterfalse(is_common, words)))

    def _note(self, passage_id: int, forms: Iterator[Form]) -> None:
        passages = self._passages
        for form in forms:
            passages[form].append(passage_id)

    def mentions(self, vocabulary: Vocabulary) -> list[Mention]:
        """In the order of their keys."""
        uses: defaultdict[str, list[_Use]] = defaultdict(list)
        for form, passages in self._passages.items():
            if reading := self._reading(form) if form[1] in _RUNS else form:
                uses[entity_key(reading[0])].append((reading, passages))
        keys = sorted([key for key, each in uses.items() if len(each) > 1 or not _is_passing(each[0])])
        return [mention for key in keys if (mention := self._mention(key, uses[key], vocabulary))]

    def _reading(self, form: Form) -> Form | None:
        """A run that opens a sentence is read as the document writes it elsewhere."""
        run, sign = form
        attested = sign == "deliberate" or (run.removeprefix("The "), "deliberate") in self._passages
        name = name_in(run, attested)
        if name and run.partition(" ")[2] == name and not is_plain_english(name):
            sign = "deliberate"  # "Use Redis"
        return (name, sign) if name else None

    def _mention(self, key: str, uses: list[_Use], vocabulary: Vocabulary) -> Mention | None:
        name, count = _commonest_spelling(uses)
        signs, ids = _NO_SIGNS.copy(), set()
        for (_, sign), passages in uses:
            signs[sign] += len(passages)
            ids.update(passages)
        shape = "title" if signs["term"] else self._shape(name, signs)
        if shape is None:
            return None
        return Mention(key, name, vocabulary.shape_of(key) or shape, count, sorted(ids))

    def _shape(self, name: str, signs: dict[Sign, int]) -> Shape | None:
        capitalised = signs["deliberate"] + signs["run"]
        if signs["code"] and capitalised * 2 <= signs["code"]:
            return "code"
        if signs["code"] or signs["deliberate"] >= max(1, signs["word"]):
            return "name"
        if capitalised > signs["word"] and not name.isalpha():  # several words, or one like C++
            return "name"
        return "phrase" if self._recurs(name, signs["word"]) else None

    def _recurs(self, name: str, count: int) -> bool:
        if not name.isalpha():
            return count >= _RECURRING_PHRASE + ("-" in name)
        english = self._common_words >= _ENGLISH_SHARE * self._words
        return english and count >= _RECURRING_WORD and not name.endswith(("ed", "ly", "ing", "able"))


def _is_passing(use: _Use) -> bool:
    (_, sign), passages = use
    return sign == "word" and len(passages) < _RECURRING_PHRASE


def _commonest_spelling(uses: list[_Use]) -> tuple[str, int]:
    """With the number of occurrences. One that is a run, an identifier and a title counts once."""
    if len(uses) == 1:
        return uses[0][0][0], len(uses[0][1])
    counts: defaultdict[Form, int] = defaultdict(int)
    for (name, sign), passages in uses:
        counts[name, "run" if sign == "deliberate" else sign] += len(passages)
    spellings: dict[str, int] = {}
    for (name, _), count in counts.items():
        spellings[name] = max(count, spellings.get(name, 0))
    return min(spellings, key=lambda name: (-spellings[name], name)), sum(spellings.values())
