"""What each sentence of a plan or prompt asks for."""

import re
from collections.abc import Iterator

from msgspec import Struct

from engram_store.decisions.stems import names_in, stems
from engram_store.patterns import regex
from engram_store.text.plain import sentences

_LONGEST_SENTENCE = 600

_LEAD = regex(
    r"(?i)\A(?:(?:ok(?:ay)?|now|next|then|also|please|maybe|let'?s|(?:can|could|should|shall) (?:we|you|i)"
    r"|(?:we|i)(?:'ll|'d| will| should| could| would)?(?: (?:plan|want|need|like) to)?)[ ,]+)+"
)
_CLAUSE_END = r"(?=[,;:]| (?:and|but|so|for|in|to|with|when|because|use)\b|\Z)"
_SPOKEN_AGAINST = regex(
    r"(?i)\b(?:instead of|rather than|in place of|away from|out of|off(?<!turn off)"
    r"|over(?= (?-i:[A-Z]\w*[a-z]))|avoid\w*|never|not|no longer|without|\w+n['’]t"
    r"|independent(?:ly)? of|regardless of|free of"
    r"|(?:switch|mov|migrat|port|convert|chang)\w* (?:\S+ ){0,4}from(?= .+ to )"
    rf"|replace(?= .+ with )|(?:swap|rename)(?= .+ (?:for|with|to) )) .+?{_CLAUSE_END}"
    r"|\b\w+-(?:free|less)\b"
    r"|\b(?:leave|keep) .+? (?:out|separate|apart|alone|as (?:it is|they are|is))\b(?: of [^,;]+)?"
)
REMOVAL = regex(
    r"(?i)\b(?:remov|drop|delet|stop|disabl|(?:turn|switch)\w* off|skip|uninstall|ditch|retir|abandon|rid of"
    r"|(?:rip|phas)\w+ out|refus|reject|forbid|disallow|ignor|suppress|no\b|without)\w*,? "
)
_REMOVED = regex(f"{REMOVAL.pattern}(.+?){_CLAUSE_END}")
_ABOUT_THE_PAST = regex(
    r"(?i)(?:why|when|who|what|how) (?:did|was|were|have|had|is|are|do|does)\b|(?:did|was|were) "
)
# To test, describe or measure a thing is not to propose it.
ABOUT_IT = regex(
    r"(?i)(?:add|write|extend|update|fix|run) (?:(?!to |into )\S+ ){0,4}?"
    r"(?:tests?|benchmarks?|docs|documentation|examples?)\b(?! (?:against|with|using) )"
    r"|(?:document|explain|describe|benchmark|test|measure|compare|read|review|investigate)\b"
)
# In "add a man page to the cask", what is proposed is the man page.
ADDITION = regex(
    r"(?i)(?:add|show|print|log|report|expose|include|count|display|support|publish|speed up|fix|upgrade"
    r"|validate"
    r"|warn|sort|group|cache|translate|improve|reduce) (.+?)"
    r"(?= (?:to|in|of|when|that|per|on|at|by|into|from|so|using)\b|\Z)"
)
_RESTRICTION = regex(r"(?i)\b(?:only|just|solely|alone|simply|merely|limit|restrict|without|never|not?)\b")
_ADOPTED = regex(r"(?i)\b(?:us(?:e|ing)|adopt|try|to|on|with|in|into|add|install|introduce) ([\w.+#-]+)")


class Proposal(Struct):
    """One sentence. The sets hold stems, except for `names`."""

    is_question: bool
    names: frozenset[str]  # the wanted words as `names_in` spells them
    words: frozenset[str]
    wanted: frozenset[str]  # less what the sentence speaks against
    removed: frozenset[str]  # after a verb such as "drop"
    adopted: frozenset[str]  # after "use", "to" or the like
    added: frozenset[str]  # what an addition adds, and by what means
    is_addition: bool
    is_about_it: bool  # it tests, describes or measures a thing
    is_restricted: bool  # with an "only" or the like


def proposals(text: str) -> Iterator[Proposal]:
    for start, end in sentences(text):
        sentence = _LEAD.sub("", " ".join(text[start : min(end, start + _LONGEST_SENTENCE)].split()))
        if _ABOUT_THE_PAST.match(sentence):
            continue
        wanted = _SPOKEN_AGAINST.sub("", sentence)
        addition = ADDITION.match(sentence)
        removed = " ".join(_REMOVED.findall(sentence))
        adopted = " ".join(_ADOPTED.findall(wanted))
        means = " ".join(re.findall(r"\b(?:using|with|via|by|that) (\S+(?: \S+){0,3})", sentence))
        added = f"{addition[1]} {means}" if addition else ""
        yield Proposal(
            is_question=sentence.endswith("?"),
            names=names_in(wanted),
            words=frozenset(stems(sentence)),
            wanted=frozenset(stems(wanted)),
            removed=frozenset(stems(removed)),
            adopted=frozenset(stems(adopted)),
            added=frozenset(stems(added)),
            is_addition=bool(addition),
            is_about_it=bool(ABOUT_IT.match(sentence)),
            is_restricted=bool(_RESTRICTION.search(sentence)),
        )
