"""Picks the entities that read like a project's vocabulary."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from engram_store.model.records import Shape
from engram_store.text.common_words import SHOP_TALK, is_common, is_plain_english
from engram_store.text.plain import word_set

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_SHORT_ACRONYM = re.compile(r"([A-Z]{1,3})s?")
_TEST = re.compile(r"(?:[Tt]est|mock|fake)[A-Z_-]")
_TICKET = re.compile(r"(?!AES|ISO|RFC|RSA|SHA|UTF)[A-Z]{2,10}-\d{2,}")
_NUMBERED_SIBLING = re.compile(r"(.{2,})-([a-z\d]{3,5})")
_NOTATION = re.compile(r"(?:u?int|float|[iuf])\d+|(?:camel|snake|kebab|pascal)[-_]?case", re.IGNORECASE)
# In lower case these endings give a word away; a capitalised "Elastic" or "Terminal" can still be a name.
_DICTIONARY_WORD = re.compile(r"[a-z]{3,}(?:al|ic|ity|ude|ure|ory|ary|[^aeiou]ry|[ae]nt|ow|[ai]ble|i[sz]es)")
_FAMILY = 3
_SUBJECT = 0.5  # the appeal that an entity needs to have a page of its own
# Whatever the project, its sessions speak of the agent and its tools.
_AGENT_TALK = word_set("""
    agentid anthropic askuserquestion bashoutput claude claudecode claudeopus claudesonnet codesection
    exitplanmode functioncall inprogress multiedit runinbackground subagenttype taskoutput todowrite webfetch
    websearch
""")


class EntityStats(Struct, frozen=True, gc=False):
    """An entity with its use within the scope. `projects` counts over the whole memory."""

    key: str
    name: str
    shape: Shape
    mentions: int
    documents: int
    days: int
    projects: int


def rank_cloud(candidates: Iterable[EntityStats], limit: int) -> list[EntityStats]:
    """The most telling first, leaving out what tells nothing. A limit of 0 means all."""
    weights = {entity: _prominence(entity) * _appeal(entity) for entity in _without_tickets(list(candidates))}
    ranked = sorted(filter(weights.get, weights), key=lambda entity: (-weights[entity], entity.key))
    return ranked[: limit or None]


def is_subject(entity: EntityStats) -> bool:
    """Whether it looks like something that one would look up, however often it comes up."""
    return _appeal(entity) >= _SUBJECT


def _without_tickets(entities: list[EntityStats]) -> list[EntityStats]:
    """An id like shop-4te is known by its siblings: one prefix, and short tails with digits in them."""
    parts = {entity: match for entity in entities if (match := _NUMBERED_SIBLING.fullmatch(entity.name))}
    families = Counter(match[1] for match in parts.values() if not match[2].isalpha())
    tickets = {
        entity
        for entity, match in parts.items()
        if families[match[1]] >= _FAMILY and not is_common(match[2]) and entity.shape != "taught"
    }
    return [entity for entity in entities if entity not in tickets]


def _prominence(entity: EntityStats) -> float:
    """Coming up on many days counts for more than being repeated on one, or in every project."""
    spread = math.sqrt(max(entity.days, 1) * max(entity.documents, 1))
    return spread * math.log1p(entity.mentions) / math.sqrt(max(entity.projects, 1))


def _appeal(entity: EntityStats) -> float:
    """How likely a name of this look is to be a subject, as opposed to a detail."""
    name = entity.name
    if entity.shape == "taught":
        return 3
    if is_common(name) or _TEST.match(name) or _TICKET.fullmatch(name) or _NOTATION.fullmatch(name):
        return 0
    if entity.key in _AGENT_TALK:
        return 0.2
    if acronym := _SHORT_ACRONYM.fullmatch(name):
        return 0.5 if len(acronym[1]) == 3 else 0
    words = _WORD.findall(name)
    brevity = 0.6 ** max(0, len(words) - 2)
    if _is_everyday(entity, words):
        return 0.1
    if entity.shape == "code":
        return brevity * _identifier_appeal(name, words)
    if entity.shape == "phrase":
        return 1.2 * brevity if " " in name else 0.7
    return 0.2 if is_plain_english(name) else 1.6 * brevity


def _is_everyday(entity: EntityStats, words: list[str]) -> bool:
    """A word that nobody ever wrote as a name or as code, or a phrase that any project has ("call site")."""
    name = entity.name
    if name.isalpha() and name.islower():
        return entity.shape == "phrase" or is_plain_english(name) or bool(_DICTIONARY_WORD.fullmatch(name))
    shop_talk = any(word.lower().removesuffix("s") in SHOP_TALK for word in words)
    return " " in name and entity.shape != "title" and shop_talk and all(map(is_common, words))


def _identifier_appeal(name: str, words: list[str]) -> float:
    if name[0].isupper() or "-" in name or len(words) == 1:
        return 1
    return 0.4 if all(is_common(word) for word in words) else 0.7  # `temp_dir` says less than `cart_total`
