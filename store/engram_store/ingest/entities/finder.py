"""Decides which entities a document mentions, from that document and the vocabulary alone."""

from collections import Counter, defaultdict
from itertools import chain, filterfalse

from engram_store.common_words import common_words, is_plain_english
from engram_store.ingest.entities.forms import (
    Form,
    capitalised_runs,
    forms_in,
    name_in,
    phrases,
    without_code,
)
from engram_store.ingest.entities.vocabulary import Vocabulary
from engram_store.names import entity_key
from engram_store.records import Mention, Passage, Shape

_RECURRING_PHRASE = 2
_RECURRING_WORD = 5
_ENGLISH_SHARE = 0.3  # of common words; in other languages every word would pass for an unusual one


class MentionFinder:
    """Give it every prose passage of one document, then ask for the mentions."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._passages: defaultdict[Form, list[int]] = defaultdict(list)  # one entry an occurrence
        self._words = self._unusual_words = 0

    def add(self, passage: Passage) -> None:
        text = without_code(passage.text)
        terms = [*self._vocabulary.find(passage.heading), *self._vocabulary.find(text)]
        text = f"{passage.heading}\n {text}"
        words = text.split()
        unusual = list(filterfalse(common_words().__contains__, words))
        self._words += len(words)
        self._unusual_words += len(unusual)
        tokens = chain.from_iterable(filter(None, map(forms_in, unusual)))
        passages, here = self._passages, passage.id
        for form in chain(terms, tokens, capitalised_runs(text), phrases(text)):
            passages[form].append(here)

    def mentions(self) -> list[Mention]:
        """In the order of their keys."""
        uses: defaultdict[str, list[tuple[Form, list[int]]]] = defaultdict(list)
        for form, passages in self._passages.items():
            if reading := self._reading(form):
                uses[entity_key(reading[0])].append((reading, passages))
        return [mention for key in sorted(uses) if (mention := self._mention(key, uses[key]))]

    def _reading(self, form: Form) -> Form | None:
        """A run that opens a sentence is read as the document writes it elsewhere."""
        run, sign = form
        if sign not in ("run", "deliberate"):
            return form
        attested = sign == "deliberate" or (run.removeprefix("The "), "deliberate") in self._passages
        name = name_in(run, attested)
        if name and run.partition(" ")[2] == name and not is_plain_english(name):
            sign = "deliberate"  # "Use Redis"
        return (name, sign) if name else None

    def _mention(self, key: str, uses: list[tuple[Form, list[int]]]) -> Mention | None:
        (name, sign), passages = uses[0]
        if len(uses) == 1 and sign == "word" and len(passages) < _RECURRING_PHRASE:
            return None
        spellings = _spellings(uses)
        name = min(spellings, key=lambda spelling: (-spellings[spelling], spelling))
        signs: Counter[str] = Counter()
        for (_, sign), passages in uses:
            signs[sign] += len(passages)
        shape = "title" if signs["term"] else self._shape(name, signs)
        if shape is None:
            return None
        ids = sorted(set(chain.from_iterable(passages for _, passages in uses)))
        return Mention(key, name, self._vocabulary.shape_of(key) or shape, spellings.total(), ids)

    def _shape(self, name: str, signs: Counter[str]) -> Shape | None:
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
        english = self._unusual_words <= (1 - _ENGLISH_SHARE) * self._words
        return english and count >= _RECURRING_WORD and not name.endswith(("ed", "ly", "ing", "able"))


def _spellings(uses: list[tuple[Form, list[int]]]) -> Counter[str]:
    """One occurrence may be a run, an identifier and a title at once. It counts once."""
    counts: defaultdict[Form, int] = defaultdict(int)
    for (name, sign), passages in uses:
        counts[name, "run" if sign == "deliberate" else sign] += len(passages)
    spellings: Counter[str] = Counter()
    for (name, _), count in counts.items():
        spellings[name] = max(count, spellings.get(name, 0))
    return spellings
