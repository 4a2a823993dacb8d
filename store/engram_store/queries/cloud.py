"""Ranks entities by how characteristic they are of the work, for the word cloud and for keywords."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable

from msgspec import Struct

from engram_store.library.documents import Library
from engram_store.model.records import Shape
from engram_store.text.common_words import SHOP_TALK, is_common, is_plain_english
from engram_store.text.names import entity_key
from engram_store.text.plain import word_set

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_SHORT_ACRONYM = re.compile(r"([A-Z]{1,3})s?")
_TEST = re.compile(r"(?:[Tt]est|mock|fake)[A-Z_-]")
_TICKET = re.compile(r"(?!AES|ISO|RFC|RSA|SHA|UTF)[A-Z]{2,10}-\d{2,}")
_PREFIXED_ID = re.compile(r"(.{2,})-([a-z\d]{3,5})")
_NOTATION = re.compile(r"(?:u?int|float|[iuf])\d+|(?:camel|snake|kebab|pascal)[-_]?case", re.IGNORECASE)
# These endings mark a lower-case word as ordinary English. "Elastic" or "Terminal" can still be a name.
_DICTIONARY_WORD = re.compile(r"[a-z]{3,}(?:al|ic|ity|ude|ure|ory|ary|[^aeiou]ry|[ae]nt|ow|[ai]ble|i[sz]es)")
_TAUGHT_SCORE, _NAME_SCORE = 3.0, 1.6  # the highest subject scores: of a taught term, and of any other
_LEAST_TICKETS = 3  # with one prefix, before such names are taken for ticket ids
_LEAST_SUBJECT_SCORE = 0.5  # for an entity to get a wiki page
_BACKGROUND_SCORE = 0.1
# Agents and their tools, languages and platforms, which say nothing of what the work was about.
_BACKGROUND = word_set("""
    agentid anthropic askuserquestion bashoutput claude claudecode claudeopus claudesonnet codesection codex
    copilot exitplanmode functioncall gemini inprogress multiedit runinbackground subagenttype taskoutput
    todowrite webfetch websearch enterplanmode multitooluse notebookedit sendmessage taskcreate tasklist
    taskupdate toolsearch updateplan writetodo haiku opus sonnet
    css elixir go golang java javascript jsonl kotlin markdown nodejs php python ruby rust swift typescript
    devnull github gofmt linux macos npm ubuntu unix windows worktree
""")


class EntityStats(Struct, frozen=True, gc=False):
    """An entity and how much it is used within the scope. `projects` counts over the whole memory."""

    key: str
    name: str
    shape: Shape
    mentions: int
    documents: int
    days: int
    projects: int


def rank_cloud(
    candidates: Iterable[EntityStats], limit: int, projects: Container[str] = ()
) -> list[EntityStats]:
    """The most characteristic first, without generic names. A limit of 0 means all."""
    entities, weights = _without_tickets(list(candidates)), {}
    best: list[float] = []  # the `limit` greatest weights so far
    for entity in sorted(entities, key=lambda each: -_greatest_weight(each)):
        if limit and len(best) == limit and _greatest_weight(entity) < best[-1]:
            break  # judging a name is slow, and none of the rest can get in
        weights[entity] = _prominence(entity) * subject_score(entity.key, entity.name, entity.shape, projects)
        best = sorted([*best, weights[entity]], reverse=True)[:limit]
    ranked = sorted(filter(weights.get, weights), key=lambda entity: (-weights[entity], entity.key))
    return ranked[: limit or None]


def _greatest_weight(entity: EntityStats) -> float:
    return _prominence(entity) * (_TAUGHT_SCORE if entity.shape == "taught" else _NAME_SCORE)


def project_keys(library: Library) -> frozenset[str]:
    """The projects' own names, as keys of entities. Their sessions mention them all the time."""
    return frozenset(map(entity_key, {each.project_short_name for each in library.listings().values()}))


def is_subject(entity: EntityStats, projects: Container[str] = ()) -> bool:
    """Whether the name looks like a topic rather than a detail, whatever its frequency."""
    return subject_score(entity.key, entity.name, entity.shape, projects) >= _LEAST_SUBJECT_SCORE


def _without_tickets(entities: list[EntityStats]) -> list[EntityStats]:
    """Drop ids such as shop-4te: several names with one prefix and short suffixes that have digits."""
    parts = {entity: match for entity in entities if (match := _PREFIXED_ID.fullmatch(entity.name))}
    families = Counter(match[1] for match in parts.values() if not match[2].isalpha())
    tickets = {
        entity
        for entity, match in parts.items()
        if families[match[1]] >= _LEAST_TICKETS and not is_common(match[2]) and entity.shape != "taught"
    }
    return [entity for entity in entities if entity not in tickets]


def _prominence(entity: EntityStats) -> float:
    """Higher for use on many days and in many documents; lower for use in many projects."""
    spread = math.sqrt(max(entity.days, 1) * max(entity.documents, 1))
    return spread * math.log1p(entity.mentions) / math.sqrt(max(entity.projects, 1))


def subject_score(key: str, name: str, shape: Shape, projects: Container[str]) -> float:
    """How likely the name is to be a topic rather than a detail, judged by its spelling."""
    if shape == "taught":
        return _TAUGHT_SCORE
    if is_common(name) or _TEST.match(name) or _TICKET.fullmatch(name) or _NOTATION.fullmatch(name):
        return 0
    if key in _BACKGROUND or key in projects:
        return _BACKGROUND_SCORE
    if acronym := _SHORT_ACRONYM.fullmatch(name):
        return 0.5 if len(acronym[1]) == 3 else 0
    words = _WORD.findall(name)
    brevity = 0.6 ** max(0, len(words) - 2)
    if _is_everyday(name, shape, words):
        return 0.1
    if shape == "code":
        return brevity * _identifier_score(name, words)
    if shape == "phrase":
        return 1.2 * brevity if " " in name else 0.7
    return 0.2 if is_plain_english(name) else _NAME_SCORE * brevity


def _is_everyday(name: str, shape: Shape, words: list[str]) -> bool:
    """A plain lower-case word, or a generic phrase such as "call site"."""
    if name.isalpha() and name.islower():
        return shape == "phrase" or is_plain_english(name) or bool(_DICTIONARY_WORD.fullmatch(name))
    shop_talk = any(word.lower().removesuffix("s") in SHOP_TALK for word in words)
    return " " in name and shape != "title" and shop_talk and all(map(is_common, words))


def _identifier_score(name: str, words: list[str]) -> float:
    if name[0].isupper() or "-" in name or len(words) == 1:
        return 1
    return 0.4 if all(is_common(word) for word in words) else 0.7  # `temp_dir` says less than `cart_total`
