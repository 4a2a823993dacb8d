"""Pick the sentences of a message or a note that can be shown on their own."""

import re
from collections.abc import Iterator

from engram_store.patterns import regex
from engram_store.text.markdown import plain_text, without_bold
from engram_store.text.plain import each_sentence, one_line

_OPENING = 3000  # characters of a message that its gist can come from
_LONGEST = 420
_FEWEST_WORDS = 4
_CODE = regex(r"`[^`\n]*`")
_DEEP_PATH = regex(r"(?<![\w:/.~])/(?:Users|home)(?:/[\w.@-]{1,80}){2,20}/(?=[\w.@-]+/[\w.@-])")
_CLUTTER = regex(
    r"(?P<code>`[^`\n]*`)"
    r"|\[(?:Image|Pasted text) #\d+[^\]]*\]"  # placeholders of attachments
    r"|(?<![\w>])<[a-z][\w-]*_[\w-]+>(?=\S|\Z)|</[a-z]\w*[_-][\w-]+>|\A</?[\w-]+>\Z"  # tags around a prompt
    r"|\A<\w+-[\w-]+ [^<>]{0,200}>|<!--.{0,300}?-->"
    r"|\A[❯$] |(?<=\s)\\\Z|\\(?=\n)"  # a shell's prompt and line continuation
    r"|(?<!\S)[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?(?!\S)"  # emoji as bullets
)
_PLAN_PREAMBLE = regex(
    r"(?:implement the following plan|please implement this plan)\W*(?:plan\W+)?", re.IGNORECASE
)
_PLEASANTRY = regex(
    r"\A(?:(?:perfect|great|excellent|done|all done|all set|ok(?:ay)?|sure|right"
    r"|good(?: catch| question| call| point)?|you(?:['’]re| are) (?:(?:absolutely )?right|welcome))"
    r"(?:\s*[—–!.,:]+(?:\s+|\Z)| - |—|\Z))+",
    re.IGNORECASE,
)
_EMPTY_LEAD_IN = regex(
    r"(?:summary|findings|result|(?:here['’]s|here is) (?:a|the|what)\b.{0,50})\W*", re.IGNORECASE
)
_NARRATION = regex(
    r"\A(?:(?:now|next|first|then|so|but first),? )?(?:let me|let['’]s (?:check|see|look|run|try)|i['’]ll"
    r"|i will|i['’]m (?:going|now|\w+ing)|i need to|want me to|if you (?:want|like|['’]d)"
    r"|say the word|happy to"
    r"|here(?:['’]s| is| are) (?:a|the|what|how)\b|next(?: action| step|:)|tell me|you are )",
    re.IGNORECASE,
)
_UNDER_WAY = regex(r"(?:;|\b(?:so|and|then|now|next),?) (?:i['’]m \w+ing|i['’]ll|let me)\b", re.IGNORECASE)
_SHORT_BLOCK = regex(r"\s*```\w*\n\s*([^`\n]{1,140})\n\s*```")
_LIST = regex(r"\s*\n((?:(?:[-*•]|\d+\.) [^\n]{1,140}(?<![:*])(?:\n|\Z)){2,6}+)(?! )")
_ITEM_MARK = regex(r"[ \t>]*(?:[-*+•]|\d+[.)]) ")
_FULL_STOP = regex(r"[.!…。！][\"'”’)*_]*\Z")
_PLAIN_WORD = regex(r"[(\"“]?[^\W\d_][^\W_]*(?:['’/-]\w+)*[)\"”.,;:!?]*|[—–→-]|~?\d[\w.,%]*|[^\0-\u2fff].*")


def gist(text: str, limit: int, enough: int = 90, lead_ins: bool = True) -> str:
    """The opening sentences of a message as one plain line, without markup or pleasantries.

    Without `lead_ins`, it does not end on a later sentence that only announces a list or some code.
    """
    text = without_bold(text[:_OPENING].lstrip())
    if preamble := _PLAN_PREAMBLE.match(text):
        text = text[preamble.end() :]
    line = whole = ""
    for start, end in each_sentence(text):
        sentence = tidy(text[start:end], keep_ticks=False)
        if sentence and not sentence.startswith("|") and not _EMPTY_LEAD_IN.fullmatch(sentence):
            line = f"{punctuated(line)} {sentence}" if line else sentence
            whole = line if lead_ins or not sentence.endswith(":") else whole
        if len(line) >= enough:
            break
    return one_line(whole or line or plain_text(_without_clutter(text)), limit).rstrip(":")


def statements(text: str, *, typed: bool = False) -> list[str]:
    """The sentences that assert something, in order: no questions, logs, or talk of what comes next."""
    return list(filter(is_statement, whole_sentences(text, typed=typed)))


def whole_sentences(text: str, *, typed: bool = False) -> Iterator[str]:
    """Tidy lines, without headings, tables or blocks of code. What a person `typed` needs no full stop."""
    text, consumed = without_bold(after_cut_code(text)), 0
    for start, end in each_sentence(text):
        before = text[text.rfind("\n", 0, start) + 1 : start]
        if start < consumed or before.lstrip().startswith(("#", "|", "+")) or text[start] == "|":
            continue
        sentence = text[start:end]
        if sentence.rstrip("*").endswith(":"):
            sentence, consumed = _with_what_follows(sentence, text, end)
        elif not (typed or _FULL_STOP.search(sentence) or _ITEM_MARK.match(before)):
            continue
        if line := tidy(sentence):
            yield line


def tidy(sentence: str, *, keep_ticks: bool = True) -> str:
    """On one line, without Markdown, an agent's tags, the start of a long path, or an opening "Perfect!"."""
    plain = plain_text(_DEEP_PATH.sub("…/", _without_clutter(sentence)), keep_ticks=keep_ticks)
    return _PLEASANTRY.sub("", " ".join(plain.split())).lstrip("—– ").removeprefix("- ")


def is_statement(line: str) -> bool:
    unfinished = line.rstrip(".").endswith(("?", " or", " and")) or line.count("`") % 2
    if unfinished or len(line) > _LONGEST or is_narration(line) or _UNDER_WAY.search(line):
        return False
    return reads_as_prose(line)


def is_narration(line: str) -> bool:
    """Whether it only announces the next step, as in "Let me check the tests"."""
    return bool(_NARRATION.match(line))


def reads_as_prose(line: str) -> bool:
    """Whether it is mostly words, and enough of them, unlike a bare "yes" or a pasted log."""
    words = _CODE.sub("code", line).split()
    enough = len(words) >= _FEWEST_WORDS or (not line.isascii() and len(line) > 8 * len(words))
    return enough and sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) >= 0.7 * len(words)


def code_share(line: str) -> float:
    """The share of its characters that are in backticks."""
    return sum(map(len, _CODE.findall(line))) / len(line)


def punctuated(line: str) -> str:
    """With a full stop, unless it ends in some punctuation already."""
    return line if line[-1] in ".!?…:;,。" else f"{line}."


def capitalised(line: str) -> str:
    """With a capital, unless it starts with a name from code."""
    first = re.split("[ ,'’]", line, maxsplit=1)[0]
    return line[0].upper() + line[1:] if first.isalpha() and first.islower() else line


def as_sentence(line: str) -> str:
    """With a capital and a full stop."""
    line = capitalised(line)
    return line if not line or line.endswith("?") or _FULL_STOP.search(line) else f"{line.rstrip(',;:')}."


def _without_clutter(text: str) -> str:
    return _CLUTTER.sub(lambda match: match["code"] or "", text)


def after_cut_code(text: str) -> str:
    """A passage can begin within a block of code, whose end then looks like the start of another."""
    begins_inside = text.count("```") % 2 and re.match(r"[^`]*(?<!\n\n)(?<!:\n)```\n\n", text)
    return text[begins_inside.end() :] if begins_inside else text


def _with_what_follows(lead_in: str, text: str, end: int) -> tuple[str, int]:
    """A sentence that ends in a colon, joined to its command or its list, and where that ends."""
    if block := _SHORT_BLOCK.match(text, end):
        return f"{lead_in} `{block[1].strip()}`", block.end()
    if (listed := _LIST.match(text, end)) and len(lead_in) + len(listed[1]) < _LONGEST:
        items = "; ".join(
            _ITEM_MARK.sub("", item, 1).removesuffix(" or").rstrip(" .,;") for item in listed[1].splitlines()
        )
        return (items if is_narration(tidy(lead_in)) else f"{lead_in} {items}"), listed.end()
    return "", end
