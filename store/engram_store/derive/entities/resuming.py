"""Update a growing session's mentions. Its earlier occurrences are stored by key, and read only if named."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, msgpack

from engram_store.derive.entities.finder import MentionFinder, Occurrences, possible_keys
from engram_store.derive.entities.forms import Form
from engram_store.derive.entities.vocabulary import Vocabulary
from engram_store.model.records import MentionChanges

Stored = Callable[[Iterable[str] | None], dict[str, bytes]]  # the occurrences under these keys, or under all

_LAST_UPDATE = "\n"  # stored like a key, which it cannot be
_decode = msgpack.Decoder(Occurrences).decode


class _Update(Struct, array_like=True):
    keys: set[str]  # of the newest passages, which may since have changed or gone
    is_english: bool


def updated(
    finder: MentionFinder, settled: Occurrences, stored: Stored, vocabulary: Vocabulary
) -> MentionChanges:
    """`settled` are handed-over occurrences that may not be stored yet. Those in the finder are newer."""
    update = _Update(set(_keys_affected_by(finder.occurrences)), finder.is_english)
    body = stored([_LAST_UPDATE]).get(_LAST_UPDATE)
    last = msgpack.decode(body, type=_Update) if body else None
    keys = None
    if last and last.is_english == update.is_english:
        keys = {*last.keys, *update.keys, *_keys_affected_by(settled)}
    earlier = {key: _decode(each) for key, each in stored(keys).items() if key != _LAST_UPDATE}
    by_key = defaultdict(dict, earlier)

    bodies = {key: msgpack.encode(by_key[key]) for key in _merge(settled, by_key)}
    _merge(finder.occurrences, by_key)
    counting = {
        key: {form: passages for form, passages in occurrences.items() if finder.key_of(form) == key}
        for key, occurrences in by_key.items()
    }
    bodies[_LAST_UPDATE] = msgpack.encode(update)
    return MentionChanges(finder.judged(counting, vocabulary), keys, bodies)


def _keys_affected_by(forms: Iterable[Form]) -> Iterator[str]:
    for text, sign in forms:
        yield from possible_keys((text, sign))
        if sign == "deliberate":
            yield from possible_keys((text, "run")) | possible_keys((f"The {text}", "run"))


def _merge(new: Occurrences, by_key: defaultdict[str, Occurrences]) -> set[str]:
    """Returns the keys that it added to. A passage that is there already is not counted again."""
    keys = set()
    for form, passages in new.items():
        for key in possible_keys(form):
            held = by_key[key].setdefault(form, [])
            known = set(passages).intersection(held)
            held += [each for each in passages if each not in known]
            keys.add(key)
    return keys
