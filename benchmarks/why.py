"""How often `engram why COMMIT` names the right session first, against the memory in ENGRAM_HOME.

python benchmarks/why.py REPOSITORY LABELS.jsonl
"""

from pathlib import Path

import typer
from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from engram_store.git.history import Checkout
from engram_store.memory import Memory
from engram_store.queries.attribution import Tracer


class Label(Struct):
    sha: str
    sessions: list[str]
    cut: bool  # the stored copy of its session ends before the commit, so it counts for precision only


def main(repository: Path, labels: Path) -> None:
    checkout, known = Checkout.at(repository), Decoder(Label).decode_lines(labels.read_bytes())
    commits = [(label, commit) for label in known if (commit := checkout.commit(label.sha))]
    without_links = [(label, replace(commit, hash="")) for label, commit in commits]
    with Memory() as memory:
        tracer = Tracer(memory.browse(), checkout.root)
        for name, cases in (("all evidence", commits), ("lines alone", without_links)):
            named = [(label, hits[0].session.id) for label, each in cases if (hits := tracer.commit(each))]
            right = [label for label, session in named if session in label.sessions]
            found, findable = (sum(not label.cut for label in each) for each in (right, known))
            print(f"{name}: precision {len(right)}/{len(named)}, recall {found}/{findable}")


if __name__ == "__main__":
    typer.run(main)
