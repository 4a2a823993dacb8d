"""The sentences of a passage that can stand alone in an answer."""

from engram_store.model.records import Passage
from engram_store.text.citations import quotable
from engram_store.text.plain import one_line
from engram_store.text.statements import as_sentence, statements, tidy, whole_sentences


def statements_of(passage: Passage) -> list[str]:
    """In order, as plain lines. No headings, tables, code, questions, or talk of what comes next."""
    if passage.kind == "decision":
        return [quotable(as_sentence(tidy(passage.text.partition("\n")[0])))]
    pick = whole_sentences if passage.kind == "recollection" else statements
    return [quotable(as_sentence(line)) for line in pick(passage.text, typed=passage.origin == "person")]


def lines_of(passage: Passage) -> list[str]:
    """Each line as code: the last resort, for what only a command or its output holds."""
    lines = (one_line(line.replace("`", "'"), 200) for line in passage.text.splitlines())
    return [f"`{line}`" for line in lines if line]
