"""Which entities deserve a page, and which are only another way to name one of those."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from engram_store.queries.cloud import EntityStats, is_subject, rank_cloud
from engram_store.text.names import entity_key
from engram_store.text.plain import word_set
from engram_store.wiki.concepts import Concept
from engram_store.wiki.material import Material

_FEW, _MOST = 40, 200  # concepts; past the first few, one has to be well established
_SEPARATOR = re.compile(r"[ -]")
_ADJECTIVE = re.compile(r"[a-z]+-(?:aware|based|facing|level|only|side|specific|style|wide)")
_ASPECTS = word_set("""
    approach call case code command feature flag flow function implementation integration library logic mode
    module option package path setup step strategy support tool
""")
_NEGATIONS = word_set("anti no non not")


def concepts_of(material: Material, written_up: Collection[str]) -> list[Concept]:
    """The most telling first. One that was taught, or that a model has written up, always has its page."""
    candidates = material.candidates()
    ranked = rank_cloud(candidates, 0)
    subjects = [each for each in ranked if is_subject(each) and not _ADJECTIVE.fullmatch(each.name)]
    established = filter(_is_established, subjects[_FEW : 2 * _MOST])
    by_merit = set([*subjects[:_FEW], *established][:_MOST])
    required = {each for each in candidates if each.key in written_up or each.shape == "taught"}
    unmentioned = sorted((each for each in required if not each.mentions), key=lambda each: each.key)
    chosen = {each.key: each for each in (*ranked, *unmentioned) if each in by_merit or each in required}
    variants = defaultdict(list)
    for each in sorted(by_merit - required, key=lambda each: (len(each.key), each.key)):
        if plain := next((key for key in _plainer_keys(each.name) if key in chosen), None):
            variants[plain].append(chosen.pop(each.key))
    return [Concept(each, material, variants[key]) for key, each in chosen.items()]


def _is_established(entity: EntityStats) -> bool:
    """An identifier or an abbreviation has to have been talked about, and not just listed."""
    talked_about = 25 if entity.shape == "code" or entity.name[:3].isupper() else 12
    could_be_variable = len(entity.name) <= 3 and entity.name.islower()
    spread = 6 if could_be_variable else 3
    return entity.documents >= spread and entity.days >= 2 and entity.mentions >= talked_about


def _plainer_keys(name: str) -> Iterator[str]:
    """The relay path is relay and git-receive-pack is receive-pack, but GitHub Actions stands alone."""
    words = _SEPARATOR.split(name)
    if " " in name and words[-1].removesuffix("s") in _ASPECTS:
        yield entity_key("".join(words[:-1]))
    if " " not in name and len(words) > 2 and words[0].lower() not in _NEGATIONS:
        yield entity_key("".join(words[1:]))
