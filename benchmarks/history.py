"""Make up a Claude Code history of any size, or multiply a real one.

The mix of prose, tool calls and bulk follows real transcripts. Words are drawn from a Zipf-Mandelbrot law
with no last rank, so the vocabulary keeps growing as a real one does.
"""

import math
import random
import re
import zlib
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path

from engram_store.text.common_words import FILLER, GENERIC
from engram_store.text.plain import STOP_WORDS
from tests.support.transcripts import Transcript

SESSION_BYTES = 600_000  # on average
SESSIONS_A_DAY = 8
SESSIONS_A_PROJECT = 150

_ENGLISH = [*sorted(STOP_WORDS, key=lambda word: (len(word), word)), *sorted(FILLER), *sorted(GENERIC)]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_FLAT_RANKS, _TAIL = 80, 0.65

# What differs between copies: the first group of a UUID, the start of another id, and a timestamp's day.
_VARYING = re.compile(
    rb'([0-9a-f]{8}(?=(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|"(?:msg|req|toolu)_|"timestamp": ?"[0-9-]{10})'
)
_DAYS_BETWEEN_COPIES = 9


@cache
def word(rank: int) -> str:
    """English at first, then invented words, some of them names or identifiers."""
    if rank < len(_ENGLISH):
        return _ENGLISH[rank]
    parts, rest = [], rank
    while rest:
        rest, digit = divmod(rest, len(_SYLLABLES))
        parts.append(_SYLLABLES[digit])
    made, other = "".join(parts), _ENGLISH[-1 - rank % 499]
    return {0: made.title(), 1: other + made.title(), 2: f"{made}_{other}"}.get(rank % 11, made)


class Author:
    def __init__(self, number: int) -> None:
        self._random = random.Random(number)
        self._subject = [
            self._word(_FLAT_RANKS * 40) for _ in range(12)
        ]  # what this session keeps returning to
        self._source = self.code(230)

    def _word(self, flat_ranks: int = _FLAT_RANKS) -> str:
        return word(int(flat_ranks * (self._random.paretovariate(_TAIL) - 1)))

    def words(self, count: int) -> str:
        chance, choice = self._random.random, self._random.choice
        return " ".join([choice(self._subject) if chance() < 0.04 else self._word() for _ in range(count)])

    def prose(self, sentences: int) -> str:
        lines = [
            self.words(self._random.randint(6, 18)) for _ in range(self._random.randint(1, 2 * sentences))
        ]
        return " ".join(f"{line[0].upper()}{line[1:]}." for line in lines)

    def code(self, lines: int) -> str:
        return "\n".join("    {} = {}({}, {}.{})".format(*self.words(5).split()) for _ in range(lines))

    def turn(self, session: Transcript) -> None:
        session.prompt(self.prose(4))
        for _ in range(self._random.randint(2, 20)):
            self._step(session)
        session.reply(self.prose(12))

    def _step(self, session: Transcript) -> None:
        file, roll = f"src/{self._random.choice(self._subject)}.py", self._random.random()
        for hook in ("PreToolUse", "PostToolUse"):
            session.record(
                "progress", data={"type": "hook_progress", "hookEvent": hook, "command": "callback"}
            )
        if roll < 0.35:
            session.reply(self.prose(3))
        if roll < 0.25:
            session.edit(file, self.code(12), self.code(6), details={"originalFile": self._source})
        elif roll < 0.5:
            session.read(file, self._source, details={"file": {"content": self._source}})
        elif roll < 0.97:
            output = "\n".join(self.words(8) for _ in range(self._random.randint(1, 40)))
            session.command(f"make {self.words(3)}", output, details={"stdout": output})
        else:
            session.commit(self.words(6))


def write_session(projects: Path, number: int) -> None:
    author, dice = Author(number), random.Random(-number)
    project = word(len(_ENGLISH) * 11 + number // SESSIONS_A_PROJECT + dice.randrange(3))
    day = date.today() - timedelta(days=1 + number // SESSIONS_A_DAY)
    session = Transcript(projects, f"/work/{project}", str(day)).title(author.words(6))
    for _ in range(1 + int(dice.expovariate(1 / 5.5))):
        author.turn(session)
    session.save()


def generate(projects: Path, gigabytes: float) -> None:
    with ProcessPoolExecutor() as pool:
        numbers = range(math.ceil(gigabytes * 1e9 / SESSION_BYTES))
        list(pool.map(partial(write_session, projects), numbers, chunksize=20))


def multiply(source: Path, projects: Path, copies: int) -> None:
    """Each copy of the transcripts has ids of its own, and earlier dates than the one before."""
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_write_copies, source, projects, copies), source.rglob("*.jsonl")))


def _write_copies(source: Path, projects: Path, copies: int, path: Path) -> None:
    name, text = _VARYING.split(bytes(path.relative_to(source))), _VARYING.split(path.read_bytes())
    for number in range(copies):
        target = projects / _copy(name, number).decode().replace("/agent-", f"/agent-{number}x")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(_copy(text, number))


def _copy(parts: list[bytes], number: int) -> bytes:
    """Every second part varies."""
    varied = {part: _varied(part, number) for part in set(parts[1::2])}
    copied = parts.copy()
    copied[1::2] = map(varied.__getitem__, parts[1::2])
    return b"".join(copied)


def _varied(part: bytes, number: int) -> bytes:
    if part.startswith(b'"timestamp"'):
        day = date.fromisoformat(part[-10:].decode()) - timedelta(_DAYS_BETWEEN_COPIES * number)
        return part[:-10] + str(day).encode()
    if part.startswith(b'"'):
        return b"%scopy%d" % (part, number)
    return b"%08x" % zlib.crc32(part, number + 1)
