"""Decides which entities a document mentions, from that document and the vocabulary alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Generic, TypeVar

from engram_store.ingest import name_forms
from engram_store.ingest.vocabulary import Vocabulary
from engram_store.names import entity_key
from engram_store.records import Mention, Passage, Shape

__all__ = ["MentionFinder", "Vocabulary"]

Form = TypeVar("Form")
_RECURRING = 3


class _Sightings(Generic[Form]):
    """How often each form occurs, and in which passages."""

    def __init__(self) -> None:
        self.counts: Counter[Form] = Counter()
        self.passages: defaultdict[Form, list[int]] = defaultdict(list)

    def add(self, forms: list[Form], passage: int) -> None:
        if forms:
            self.counts.update(forms)
            for form in set(forms):
                self.passages[form].append(passage)


class _Tally:
    """The spellings of one key that one way of finding names has seen."""

    __slots__ = ("passages", "spellings", "vouched")

    def __init__(self) -> None:
        self.spellings: dict[str, int] = {}
        self.passages: set[int] = set()
        self.vouched = 0  # occurrences that could be nothing but a name

    @property
    def count(self) -> int:
        return sum(self.spellings.values())

    @property
    def name(self) -> str:
        return min(self.spellings, key=lambda spelling: (-self.spellings[spelling], spelling))


class MentionFinder:
    """Give it every prose passage of one document, then ask for the mentions."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._words: Counter[str] = Counter()
        self._terms = _Sightings[str]()
        self._identifiers = _Sightings[tuple[str, bool]]()
        self._runs = _Sightings[tuple[str, bool]]()
        self._phrases = _Sightings[str]()

    def add(self, passage: Passage) -> None:
        text = name_forms.without_code(passage.text)
        terms = [*self._vocabulary.find(passage.heading), *self._vocabulary.find(text)]
        text = f"{passage.heading}\n {text}"
        chunks = text.split()
        self._words.update(chunks)
        self._terms.add(terms, passage.id)
        self._identifiers.add(list(chain.from_iterable(map(name_forms.identifiers_in, chunks))), passage.id)
        self._runs.add(name_forms.capitalised_runs(text), passage.id)
        self._phrases.add(name_forms.phrases(text), passage.id)

    def mentions(self) -> list[Mention]:
        """In the order of their keys."""
        terms = _tally(self._terms, ((term, term, True) for term in self._terms.counts))
        code = _tally(self._identifiers, ((form, *form) for form in self._identifiers.counts))
        names = _tally(self._runs, self._names_in_runs())
        phrases = _tally(self._phrases, ((phrase, phrase, False) for phrase in self._phrases.counts))
        shapes: dict[str, Shape] = {
            key: "phrase" for key, seen in phrases.items() if seen.count >= _RECURRING
        }
        shapes.update((key, "phrase") for key, seen in code.items() if seen.count >= _RECURRING)
        shapes.update((key, "name") for key, seen in names.items() if self._is_name(seen))
        shapes.update(
            (key, "code")
            for key, seen in code.items()
            if seen.vouched and not _outvoted(seen, names.get(key))
        )
        shapes.update(dict.fromkeys(terms, "title"))
        return [
            _mention(key, self._vocabulary.shape_of(key) or shapes[key], (terms, code, names, phrases))
            for key in sorted(shapes)
        ]

    def _names_in_runs(self) -> Iterator[tuple[tuple[str, bool], str, bool]]:
        counts = self._runs.counts
        for run, deliberate in counts:
            attested = deliberate or (run.removeprefix("The "), True) in counts
            if name := name_forms.name_in(run, attested):
                # A word that follows another in a sentence-opening run is no longer first: "Using Redis".
                yield (run, deliberate), name, deliberate or run.endswith(" " + name) and run.count(" ") == 1

    def _is_name(self, seen: _Tally) -> bool:
        name = seen.name
        if " " in name:
            return bool(seen.vouched) or not any(
                self._lowered(word) for word in name.split() if word.istitle()
            )
        return seen.vouched >= max(1, self._lowered(name)) or not name.rstrip("+#").isalpha()

    def _lowered(self, word: str) -> int:
        lower, words = word.lower(), self._words
        return words.get(lower, 0) + words.get(lower + ",", 0) + words.get(lower + ".", 0)


def _tally(sightings: _Sightings[Form], readings: Iterable[tuple[Form, str, bool]]) -> dict[str, _Tally]:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for form, name, vouched in readings:
        tally, count = tallies[entity_key(name)], sightings.counts[form]
        tally.spellings[name] = tally.spellings.get(name, 0) + count
        tally.passages.update(sightings.passages[form])
        tally.vouched += count * vouched
    return tallies


def _outvoted(as_code: _Tally, as_name: _Tally | None) -> bool:
    """Whether a word such as `redis` is more often written as a name."""
    return as_name is not None and as_name.vouched > as_code.count


def _mention(key: str, shape: Shape, sources: Iterable[dict[str, _Tally]]) -> Mention:
    """One occurrence may be seen in several ways, so the counts of a spelling are not added up."""
    merged = _Tally()
    for tally in (source[key] for source in sources if key in source):
        merged.passages |= tally.passages
        for spelling, count in tally.spellings.items():
            merged.spellings[spelling] = max(count, merged.spellings.get(spelling, 0))
    return Mention(key, merged.name, shape, merged.count, sorted(merged.passages))
