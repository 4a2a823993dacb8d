"""Cut a passage into blocks that can be quoted: a few sentences or list items, as one plain line."""

import re
from collections.abc import Iterator

from engram_store.model.records import Passage
from engram_store.patterns import regex
from engram_store.text.blocks import code_blocks
from engram_store.text.citations import quotable, with_closed_ticks
from engram_store.text.markdown import without_bold
from engram_store.text.plain import each_sentence, one_line
from engram_store.text.statements import after_cut_code, as_sentence, is_narration, tidy

BLOCK_LENGTH = 260  # characters
_LONGEST_SENTENCE = 450
_CODE_LINES, _LONGEST_CODE_LINE = 3, 160
_NOT_CODE = ("```", "~~~", "# ", "// ")
_NO_CONTENT = regex(
    r"[\s|:-]*"  # the rule under a table's head
    r"|::[\w-]+\{.*"  # Codex's instructions to its own app
    r"|(?:summary|findings|overview|agreed|all green|took a look|that (?:\w+ )?makes sense)\W*"
    r"|(?:now i|i now) (?:have|understand|can see)\b.{0,60}",
    re.IGNORECASE,
)
_COMMIT_MESSAGE = regex(
    r"""\b(?:git commit|gh pr create)\b[^\n]*?(?:<<'?EOF'?\n(.*?)(?:\nEOF|\Z)|-m "(?!\$\()([^"]*))""",
    re.DOTALL,
)
_TRAILER = regex(r"^(?:[A-Z]\w+(?:-\w+)+: .*|.{0,3}Generated with .*)$", re.MULTILINE)


def blocks_of(passage: Passage) -> list[str]:
    """In order. Talk of what comes next is left out; a command or its output is quoted as code."""
    if passage.kind == "decision":
        pieces = [as_sentence(tidy(passage.text.partition("\n")[0]))]
    elif message := commit_message(passage):
        pieces = list(_pieces(message, drop_narration=False))
    elif passage.origin == "tool":
        pieces = _as_code(passage.text.splitlines())
    else:
        pieces = list(_pieces(after_cut_code(passage.text), drop_narration=passage.origin == "assistant"))
    return [quotable(block) for block in _grouped(pieces)]


def commit_message(passage: Passage) -> str:
    """The prose in a command that commits or opens a pull request, without its trailers."""
    found = _COMMIT_MESSAGE.search(passage.text) if passage.origin == "tool" else None
    return _TRAILER.sub("", found[1] or found[2] or "").strip() if found else ""


def _grouped(pieces: list[str]) -> list[str]:
    """A heading or a lead-in goes with what it introduces. With nothing after it, it is left out."""
    blocks: list[str] = []
    lead_in = ""
    for piece in pieces:
        if piece.endswith(":"):
            lead_in = f"{lead_in}{piece} " if len(lead_in) < _LONGEST_SENTENCE else f"{piece} "
            continue
        text, lead_in = f"{lead_in}{piece}", ""
        if blocks and len(blocks[-1]) + len(text) / 2 <= BLOCK_LENGTH:
            blocks[-1] += f" {text}"
        else:
            blocks.append(text)
    return blocks or ([lead_in.strip()] if lead_in else [])


def _pieces(text: str, drop_narration: bool) -> Iterator[str]:
    done = 0
    for fence in code_blocks(text):
        yield from _sentences(text[done : fence.start], drop_narration)
        lines = text[fence.start : fence.end].splitlines()
        code = _as_code([line for line in lines if not line.lstrip().startswith(_NOT_CODE)])
        if code:
            yield " ".join(code if len(code) <= _CODE_LINES else [*code[:_CODE_LINES], "…"])
        done = fence.end
    yield from _sentences(text[done:], drop_narration)


def _sentences(text: str, drop_narration: bool) -> Iterator[str]:
    text = without_bold(text)
    for start, end in each_sentence(text):
        line = tidy(text[start:end])
        if _NO_CONTENT.fullmatch(line) or (drop_narration and is_narration(line)):
            continue
        if line.startswith("|"):
            line = " · ".join(filter(None, map(str.strip, line.split("|"))))
        line = with_closed_ticks(re.sub("`{2,}", "`", one_line(line, _LONGEST_SENTENCE)))
        is_heading = text[text.rfind("\n", 0, start) + 1 : start].lstrip().startswith("#")
        yield f"{line.rstrip(':!.')}:" if is_heading or line.endswith(":") else as_sentence(line)


def _as_code(lines: list[str]) -> list[str]:
    shortened = (one_line(line.replace("`", "'").removesuffix("\\"), _LONGEST_CODE_LINE) for line in lines)
    return [f"`{line}`" for line in shortened if any(map(str.isalnum, line))]
