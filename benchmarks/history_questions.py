"""How many questions about the history `ask` answers rightly, with no model.

python benchmarks/history_questions.py FILE...   # *.jsonl questions, against the memory in ENGRAM_HOME
"""

import re
from pathlib import Path

import typer
from msgspec import Struct
from msgspec.json import decode

from engram_store.chat.inquiry import Answer
from engram_store.memory import Memory


class Labelled(Struct):
    question: str
    wanted: list[str] = []  # patterns that the answer must match
    unwanted: list[str] = []
    is_absent: bool = False  # the subject never came up

    def is_met_by(self, answer: Answer) -> bool:
        def matches(pattern: str) -> bool:
            return bool(re.search(pattern, answer.reply.text, re.IGNORECASE | re.DOTALL))

        if self.is_absent:
            return not answer.reply.found
        return all(map(matches, self.wanted)) and not any(map(matches, self.unwanted))


def main(files: list[Path], misses: bool = False) -> None:
    """With --misses, also show each wrong answer."""
    with Memory() as memory:
        for path in files:
            questions = [decode(line, type=Labelled) for line in path.read_bytes().splitlines() if line]
            answers = [
                (each, memory.chat.inquiry(each.question, memory.scope()).answer()) for each in questions
            ]
            wrong = [(each, answer) for each, answer in answers if not each.is_met_by(answer)]
            print(f"{path.name}: {len(questions) - len(wrong)} of {len(questions)} right")
            for each, answer in wrong if misses else ():
                print(f"\n> {each.question}\n{answer.reply.text}")


if __name__ == "__main__":
    typer.run(main)
