"""Enough of the shell's grammar to tell which programs a command line runs.

`shlex` knows no here-documents and rejects unbalanced quotes, and tree-sitter-bash takes quadratic time
to recover from a malformed pipeline. Transcripts hold any text, so this tokenises with a regex.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from engram_store.patterns import regex

_HEREDOC = regex(r"""(?<!<)<<-?[ \t]*\\?["']?([A-Za-z_]\w*+)["']?""")
_HEREDOC_MARK = regex(r"\0(\d{1,9})\0")
_QUOTED = r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\."""
_TOKEN = regex(rf"""\#[^\n]*+|[;&|()`\n]|(?:[^\s;&|()`'"\\]++|{_QUOTED})++""", re.DOTALL)
_QUOTES = re.compile(_QUOTED, re.DOTALL)
_SEPARATORS = frozenset(";&|()`\n")
# Words that come before the program: the shell's own, and programs that start another.
_PREFIX_WORDS = frozenset(
    {"if", "then", "else", "elif", "do", "while", "until", "!", "{", "time", "env", "sudo", "command", "exec"}
    | {"nice", "nohup", "timeout", "xargs", "uv", "uvx", "pipx", "poetry", "run", "python", "python3"}
)
_GIT_OPTIONS_WITH_VALUE = frozenset({"-C", "-c", "--git-dir", "--work-tree", "--namespace"})
_MENTIONS_GIT = regex(r"""git(?:\.exe)?["']?[\s\\]""")
_GIT_VERB = regex(r"[a-z][a-z-]{0,30}")
_MESSAGE_OPTION = regex(r"--message(?:=|$)|-[asqnve]*m")
_ENGRAM = frozenset({"engram", "engram-tui", "engram_tui"})
_QUOTE_OR_REDIRECTION = regex(r"""['"\\<>]""")
_REDIRECTION = regex(r"\d?(>>?|<)(.*)", re.DOTALL)


class Program(NamedTuple):
    """One simple command of a command line."""

    name: str
    arguments: tuple[str, ...]  # unquoted, and without redirections
    writes: str = ""  # the file that its output is redirected to

    @property
    def operands(self) -> list[str]:
        """The arguments that are no options. For git, they start at the verb."""
        takes_value = _GIT_OPTIONS_WITH_VALUE if self.name == "git" else ()
        operands: list[str] = []
        for previous, word in pairwise(["", *self.arguments]):
            if not word.startswith("-") and (operands or previous not in takes_value):
                operands.append(word)
        return operands

    def option(self, *names: str) -> str:
        """The value of the first of these options that is given."""
        for word, following in pairwise([*self.arguments, ""]):
            name, equals, value = word.partition("=")
            if name in names:
                return value if equals else following
        return ""


@lru_cache(1024)  # several facts read each command, and agents repeat theirs
def programs(command: str) -> tuple[Program, ...]:
    return tuple(_program(name, words) for name, words in _programs(_extract_heredocs(command)[0]))


def _program(name: str, words: list[str]) -> Program:
    arguments, writes = [], ""
    remaining = iter(words)
    for word in remaining:
        if not _QUOTE_OR_REDIRECTION.search(word):
            arguments.append(word)
        elif redirection := _REDIRECTION.match(word):
            file = redirection[2] or next(remaining, "")
            if word[0] == ">" and file != "/dev/null":
                writes = _QUOTES.sub(_unquote, file) or writes
        else:
            arguments.append(_QUOTES.sub(_unquote, word))
    return Program(name, tuple(arguments), writes)


def runs_engram(command: str) -> bool:
    return "engram" in command and any(
        name in _ENGRAM for name, _ in _programs(_extract_heredocs(command)[0])
    )


def git_operations(command: str) -> tuple[tuple[str, ...], str]:
    """The git verbs that a command line runs, and the subject of the commit that it makes."""
    if not _MENTIONS_GIT.search(command):
        return (), ""
    script, heredocs = _extract_heredocs(command)
    verbs, subject = {}, ""
    for name, arguments in _programs(script):
        if name == "git" and (verb := _git_verb(arguments)):
            verbs[verb] = True
            if verb == "commit" and not subject:
                subject = _commit_subject(arguments, heredocs)
    return tuple(verbs), subject


def _extract_heredocs(command: str) -> tuple[str, list[str]]:
    """The script with a numbered mark in place of each here-document, and their bodies."""
    parts: list[str] = []
    bodies: list[str] = []
    position = 0
    while (opening := _HEREDOC.search(command, position)) and (
        start := command.find("\n", opening.end())
    ) > 0:
        end = position_after = start + 1
        while end < len(command):
            position_after = command.find("\n", end) + 1 or len(command)
            if command[end:position_after].strip() == opening[1]:
                break
            end = position_after
        parts += (
            command[position : opening.start()],
            f" \0{len(bodies)}\0",
            command[opening.end() : start + 1],
        )
        bodies.append(command[start:end])
        position = position_after
    return "".join([*parts, command[position:]]), bodies


def _programs(script: str) -> Iterator[tuple[str, list[str]]]:
    """The name and the arguments, still quoted, of each simple command."""
    words: list[str] = []
    for token in [*_TOKEN.findall(script.replace("\\\n", " ")), ";"]:
        if token in _SEPARATORS:
            if words:
                yield (
                    words[0].strip("\"'").replace("\\", "/").rpartition("/")[2].removesuffix(".exe"),
                    words[1:],
                )
            words = []
        elif words or not (token in _PREFIX_WORDS or "=" in token or token[0] in "-#0123456789"):
            words.append(token)


def _git_verb(arguments: list[str]) -> str:
    for previous, word in pairwise(["", *arguments]):
        if not word.startswith("-") and previous not in _GIT_OPTIONS_WITH_VALUE:
            return word if _GIT_VERB.fullmatch(word) else ""
    return ""


def _commit_subject(arguments: list[str], heredocs: list[str]) -> str:
    message = _message_option(arguments)
    held = _HEREDOC_MARK.search(message or " ".join(arguments))
    if held and int(held[1]) < len(heredocs):
        message = heredocs[int(held[1])]
    return "" if message.startswith("$") else message.strip().partition("\n")[0].strip()


def _message_option(arguments: list[str]) -> str:
    for word, following in pairwise([*arguments, ""]):
        if option := _MESSAGE_OPTION.match(word):
            return _QUOTES.sub(_unquote, word[option.end() :] or following)
    return ""


def _unquote(quoted: re.Match[str]) -> str:
    text = quoted[0]
    if text[0] == '"':
        return re.sub(r'\\(["\\$`])', r"\1", text[1:-1])
    return text[1:-1] if text[0] == "'" else text[1]
