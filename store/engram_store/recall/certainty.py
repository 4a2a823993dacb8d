"""Whether memory holds a question's subject, or only some of its words here and there.

People keep the nouns of what they remember and put the rest in their own words. So what one of the best
passages matches is compared with the rarest noun that it lacks, and a missing verb is taken as a paraphrase.
"""

import math
import re

import numpy as np

from engram_store.recall.arrays import Floats, Integers, largest, values_at
from engram_store.recall.bm25 import TermScores
from engram_store.recall.match import QuestionMatch
from engram_store.recall.question import QuestionWord
from engram_store.recall.results import Certainty
from engram_store.text.common_words import is_common, is_filler, is_plain_english

_FOUND, _UNCERTAIN = 3.5, 1.8  # times the rarity of the missing noun
_CANDIDATES = 3
_LEAST_RARITY = 0.3  # of an unknown word's: a word that every document has is still a match
_SMALL, _LARGE = 10, 3000  # passages
_GAP_WHEN_SMALL = 0.4  # a small memory lacks most words, whatever the subject
_VERB_OR_ADVERB = re.compile(r".{3,}(?:ed|ing|ly)")

Words = list[tuple[QuestionWord, TermScores]]


def certainty_of(match: QuestionMatch, scores: Floats) -> Certainty:
    """Judged on the best passages of the project that the question names, if it names one."""
    corpus, hints = match.corpus, match.hints
    words = [(word, term) for word, term in match.words if word.key not in hints.project_words]
    if not any(word.is_subject for word, _ in words):
        return "found" if hints.project_words or any(term.uses for _, term in words) else "absent"
    if _names_something_unseen(match, words):
        return "absent"
    if hints.project_words:
        scores = scores * np.repeat(hints.near_project, corpus.counts)
    support = _support(match, words, largest(scores, _CANDIDATES))
    if support >= _FOUND:
        return "found"
    # What memory holds on a name is worth showing, even if the rest of the question is in other words.
    names_something = bool(match.question.identifiers) or any(word.is_name for word, _ in words)
    is_near = support >= _UNCERTAIN or names_something or _is_in_a_title(match, words)
    return "uncertain" if is_near else "absent"


def _is_in_a_title(match: QuestionMatch, words: Words) -> bool:
    """Whether a name that was typed in lower case heads a document, and memory knows the other words too."""
    subject = [(word, term) for word, term in words if word.is_subject]
    names = (term for word, term in subject if not is_common(word.key) and not is_plain_english(word.key))
    is_known = all(term.uses or is_common(word.key) for word, term in subject)
    return is_known and any(match.corpus.has_role("title", term.indices).any() for term in names)


def _support(match: QuestionMatch, words: Words, passages: Integers) -> float:
    """The best ratio, among these passages, of what is matched to the rarest noun that is missing."""
    least = _LEAST_RARITY * match.terms.greatest_rarity
    rarities = np.array([[word.weight * max(term.rarity, least)] for word, term in words])
    # A row for each word, a column for each passage. One use in a passage of usual length is about 1.
    strengths = np.array(
        [2 * values_at(term.indices, term.gains, passages) / term.rarity for _, term in words]
    )
    is_subject = np.array([word.is_subject for word, _ in words])
    is_paraphrase = np.array([_may_be_paraphrase(word) for word, _ in words])
    missing = rarities * (strengths == 0)
    matched = (rarities * strengths).sum(axis=0) + missing[is_paraphrase].sum(axis=0)
    gaps = missing[is_subject & ~is_paraphrase].max(axis=0, initial=0)
    gaps *= np.interp(math.log(len(match.corpus)), np.log([_SMALL, _LARGE]), [_GAP_WHEN_SMALL, 1])
    ratios = matched / np.maximum(gaps, 1e-6)
    return float(ratios[strengths[is_subject].any(axis=0)].max(initial=0))


def _may_be_paraphrase(word: QuestionWord) -> bool:
    is_verb = not word.is_name and bool(_VERB_OR_ADVERB.fullmatch(word.key))
    return is_verb or is_filler(word.key) or is_plain_english(word.key)


def _names_something_unseen(match: QuestionMatch, words: Words) -> bool:
    """Whether a name, a snake_case word or a --long-flag never occurs, or not in the project named."""
    near, owners = match.hints.near_project, match.corpus.owners
    names = [term for word, term in words if word.is_name]
    names += [match.terms.phrase(*parts) for parts in match.question.identifiers]
    return not all(term.uses and near[owners[term.indices]].any() for term in names)
