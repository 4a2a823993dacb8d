"""Turn what a person typed into a headline, and judge whether it says what the work was."""

import re

from engram_store.patterns import regex
from engram_store.text.common_words import is_common
from engram_store.text.plain import STOP_WORDS, word_set
from engram_store.text.statements import capitalised, gist

_LEAD_IN = regex(
    r"\A(?:(?:(?:hey|hi|hello)(?: \w+(?=[,!]))?|oh|so|now|ok(?:ay)?|question|ultrathink|/goal|please"
    r"|(?:can|could|would|will) (?:you|we)|let['’]s|help(?: me)?(?: to| with)?"
    r"|(?:i|we)(?:['’]d like| would like| want| need)(?: you to| your help(?: with| to)?| to))[,:!]? +)+",
    re.IGNORECASE,
)
_LATER_CLAUSE = regex(r"(?i)[.?!;] |, (?:and )?(?:then|can|could|make sure|i|also|so|but)\b| and then ")
_WORD = regex(r"[^\s\"“”(),:;?!]+(?<!\.)")
_UNSPACED = regex(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
# Openings that send the agent to look at something, which leaves open what came of it.
_ORIENTING = word_set("""
    analyse analyze check checkout continue examine explore get go have investigate look read resume review
    see start take work
""")
_POINTING = word_set("above changes here it that them these this those")


def word_count(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
    return len(text.split()) + unspaced // 2


def headline(prompt: str, limit: int) -> str:
    """The request without its greeting and politeness. A long one ends with its first clause."""
    opening = gist(prompt, 4 * limit, enough=30)
    line = _LEAD_IN.sub("", opening)
    if line != opening:
        line = capitalised(line).rstrip("?")
    if len(line) > limit and (clause := _LATER_CLAUSE.search(line, 15, limit)):
        line = line[: clause.start()]
    return gist(line, limit, enough=limit)


def names_the_work(line: str) -> bool:
    """Whether a headline states a task, unlike "look at the branch", "this should work" or a cut one."""
    words = _WORD.findall(line.lower())
    if word_count(line) < 3 or line.endswith("…") or "://" in line or is_vague(line):
        return False
    return words[0] not in _ORIENTING and re.split("['’]", words[0])[0] not in STOP_WORDS


def is_vague(line: str) -> bool:
    """Whether it only points at its subject, as "fix these" and "review the changes" do."""
    words = _WORD.findall(line.lower())
    return not _POINTING.isdisjoint(words) and all(map(is_common, words))
