"""The sentences of a passage that can stand alone in an answer."""

import re
from collections.abc import Iterator

from engram_store.chat.citations import quotable
from engram_store.model.records import Passage
from engram_store.text.plain import one_line, sentences

_LONGEST = 420
_FEWEST_WORDS = 4
_LINK = re.compile(r"!?\[([^\[\]\n]{1,200})\]\( ?[^()\s]{1,500} ?\)")
_DEEP_PATH = re.compile(r"(?<![\w:/.~])/(?:Users|home)(?:/[\w.@-]{1,80}){2,20}/(?=[\w.@-]+/[\w.@-])")
_CODE = re.compile(r"`[^`\n]*`")
_DECORATION = re.compile(
    r"(`[^`\n]*`)|\*\*|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]|\[(?:Image|Pasted)[^\]]*\]"
)
_CHEER = re.compile(
    r"^(?:(?:perfect|great|excellent|done|all done|ok(?:ay)?|sure|good (?:catch|question|call|point)|right"
    r"|you(?:['’]re| are) (?:absolutely )?right)\s*[—–!.,:-]+\s*)+",
    re.IGNORECASE,
)
_NARRATION = re.compile(
    r"(?:(?:now|next|first|then|so|but first),? )?(?:let me|let['’]s (?:check|see|look|run|try)|i['’]ll"
    r"|i will|i['’]m (?:going|now|\w+ing)|i need to|want me to|if you (?:want|like|['’]d)"
    r"|say the word|happy to"
    r"|here(?:['’]s| is| are) (?:a|the|what|how)\b|next(?: action| step|:)|tell me|you are )",
    re.IGNORECASE,
)
_UNDER_WAY = re.compile(
    r"(?:;|\b(?:so|and|then|now|next),?) (?:i['’]m \w+ing|i['’]ll|let me)\b", re.IGNORECASE
)
_SHORT_BLOCK = re.compile(r"\s*```\w*\n\s*([^`\n]{1,140})\n\s*```")
_LIST = re.compile(r"\s*\n((?:(?:[-*•]|\d+\.) [^\n]{1,140}(?<![:*])(?:\n|\Z)){2,6}+)(?! )")
_ITEM_MARK = re.compile(r"[ \t>]*(?:[-*+•]|\d+[.)]) ")
_CLOSED = re.compile(r"[.!…。！][\"'”’)*_]*\Z")
_PLAIN_WORD = re.compile(
    r"[(\"“]?[^\W\d_][^\W_]*(?:['’/-]\w+)*[)\"”.,;:!]*|[—–→-]|~?\d[\w.,%]*|[^\0-\u2fff].*"
)


def statements_of(passage: Passage) -> list[str]:
    """In order, as plain lines. No headings, tables, code, questions, or talk of what comes next."""
    if passage.kind == "decision":
        return [quotable(_closed(_tidy(passage.text.partition("\n")[0])))]
    told = passage.kind == "recollection"
    lines = (_closed(_tidy(raw)) for raw in _whole_sentences(passage))
    return [quotable(line) for line in lines if line and (told or _says_something(line))]


def _whole_sentences(passage: Passage) -> Iterator[str]:
    text, consumed = _outside_code(passage), 0
    for start, end in sentences(text):
        before = text[text.rfind("\n", 0, start) + 1 : start]
        if start < consumed or before.lstrip().startswith(("#", "|", "+")) or text[start] == "|":
            continue
        sentence = text[start:end]
        if sentence.rstrip("*").endswith(":"):
            sentence, consumed = _with_what_follows(sentence, text, end)
        elif passage.origin != "person" and not _CLOSED.search(sentence) and not _ITEM_MARK.match(before):
            continue
        yield sentence


def _outside_code(passage: Passage) -> str:
    """A passage can begin within a block of code, whose end then looks like the start of another."""
    text = passage.text
    begins_inside = text.count("```") % 2 and re.match(r"[^`]*(?<!\n\n)(?<!:\n)```\n\n", text)
    return text[begins_inside.end() :] if begins_inside else text


def _with_what_follows(lead_in: str, text: str, end: int) -> tuple[str, int]:
    """A sentence that ends in a colon is nothing without its command or its list."""
    if block := _SHORT_BLOCK.match(text, end):
        return f"{lead_in} `{block[1].strip()}`", block.end()
    if (listed := _LIST.match(text, end)) and len(lead_in) + len(listed[1]) < _LONGEST:
        items = "; ".join(
            _ITEM_MARK.sub("", item, 1).removesuffix(" or").rstrip(" .,;") for item in listed[1].splitlines()
        )
        return (items if _NARRATION.match(_tidy(lead_in)) else f"{lead_in} {items}"), listed.end()
    return "", end


def _tidy(sentence: str) -> str:
    plain = _DECORATION.sub(lambda match: match[1] or "", _DEEP_PATH.sub("…/", _LINK.sub(r"\1", sentence)))
    return _CHEER.sub("", " ".join(plain.split())).lstrip("—–- ")


def _closed(line: str) -> str:
    first = line.partition(" ")[0]
    line = line[0].upper() + line[1:] if first.isalpha() and first.islower() else line
    return line if not line or line.endswith("?") or _CLOSED.search(line) else f"{line.rstrip(',;:')}."


def _says_something(line: str) -> bool:
    words = _CODE.sub("code", line).split()
    if line.endswith(("?", " or.", " and.")) or len(line) > _LONGEST or line.count("`") % 2:
        return False
    if _NARRATION.match(line) or _UNDER_WAY.search(line):
        return False
    enough = len(words) >= _FEWEST_WORDS or (not line.isascii() and len(line) > 8 * len(words))
    return enough and sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) >= 0.7 * len(words)


def lines_of(passage: Passage) -> list[str]:
    """Each line as code: the last resort, for what only a command or its output holds."""
    lines = (one_line(line.replace("`", "'"), 200) for line in passage.text.splitlines())
    return [f"`{line}`" for line in lines if line]
