"""Make the sample archive of today's format, for a release: `python -m tests.compatibility.make_archive`.

Once a format is released its sample stays as it is, since it stands for the archives that people have.
"""

import gzip
import json
import lzma
import socket
import sqlite3
import sys
from contextlib import closing
from datetime import datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from unittest.mock import patch

from engram_store.archive.schema import FORMAT
from engram_store.audit.dismissals import AuditDismissal
from engram_store.derive.written_summaries import WrittenSummary
from engram_store.memory import Memory
from engram_store.wiki.articles import CitedPassage, ConceptArticle
from engram_tui.demo import sample_home
from engram_tui.demo.isolation import living_in
from engram_tui.llm.enrich.cached_model import PaidAnswer
from engram_tui.llm.enrich.decisions import ReadForDecisions
from tests.compatibility.contents import FORGOTTEN, authored_kinds, contents
from tests.compatibility.json_keys import answer, engram
from tests.support.transcripts import Transcript

HOME = "/home/sample"
NOW = datetime(2026, 6, 12, 16, 0)


def main():
    folder = Path(__file__).with_name(f"format_{FORMAT}")
    if folder.exists():
        sys.exit(f"{folder} exists. Remove it only if that format was never released.")
    traces = [socket.gethostname(), f"{gettempdir()}/", f"{Path.cwd()}/", f"{Path.home()}/", "engram-demo-"]
    with patch("socket.gethostname", return_value="laptop"):
        files = _files(_relocated_demo())
    for name, content in files.items():
        if found := [trace for trace in traces if trace.encode() in content]:
            sys.exit(f"{name} would give away {found}.")
    folder.mkdir()
    for name, content in files.items():
        packed = lzma.compress(content) if name.endswith(".xz") else gzip.compress(content, mtime=0)
        (folder / name).write_bytes(packed)
        print(f"{name}: {len(packed):,} bytes")


def _relocated_demo():
    """A part of the demo, exported as if it had been made in HOME."""
    with sample_home(NOW, ["ledger"]), Memory() as memory:
        return gzip.compress(_exported(memory).replace(Path.home().as_posix().encode(), HOME.encode()))


def _files(demo):
    with TemporaryDirectory() as name, living_in(Path(name).resolve()), Memory() as memory:
        memory.upkeep.import_from(BytesIO(demo))
        _read_transcripts()
        _write_as_a_person()
        _write_as_a_model(memory)
        _relocate(memory.home.archive)
        engram("reindex")
        expected = contents(memory, _refs(memory))
        if missing := authored_kinds().keys() - expected["authored"].keys():
            sys.exit(f"Add a record of each of {sorted(missing)}.")
        return {
            "archive.sqlite.xz": _vacuumed(memory.home.archive),
            "export.jsonl.gz": _exported(memory),
            "expected.json.xz": json.dumps(expected, indent=1).encode(),
        }


def _read_transcripts():
    """An import brings no read offsets, and the demo has no record of an unknown type."""
    folder = Path.home() / ".claude" / "projects"
    kept = Transcript(folder, f"{HOME}/code/old-ledger").prompt("Is the naïve 日本語 export still used?")
    kept.record("from-the-future", detail="kept for a later reader").compaction("Nobody uses it.").save()
    Transcript(folder, f"{HOME}/code/ledger", session_id=FORGOTTEN).prompt("a private remark").save()
    engram("ingest", folder)


def _write_as_a_person():
    engram("forget", FORGOTTEN, "--yes")
    engram("pin", "add", "Answer in British English.")
    engram("pin", "remove", answer("pin", "add", "A pin that was taken back.")["id"])
    engram("entities", "add", "dunning")
    engram("entities", "alias", "SQLAlchemy", "Postgres")
    engram("entities", "hide", "PDF")
    engram("projects", "merge", "old-ledger", "ledger")
    engram("projects", "rename", "ledger", "billing")
    newest, other, *_ = (each["id"] for each in answer("decisions")["decisions"])
    engram("decisions", "edit", newest, "--reason", "the order of events is not promised")
    engram("decisions", "outcome", newest, "No invoice has gone back since.")
    engram("decisions", "dismiss", other)
    engram("decisions", "add", "Send invoices as PDF/A", "--rejected", "plain PDF", "--project", "billing")
    session = answer("sessions")["sessions"][0]["id"]
    engram("tag", "add", session, "keeper")
    engram("rename", session, "The month-end close")
    engram("todo", "done", answer("todo")["items"][0]["id"])
    chat = answer("ask", "--chat", "new", "Remember that the auditors visit every March.")["chat"]
    engram("ask", "--chat", chat, "Why was a customer credited twice?")


def _write_as_a_model(memory):
    session = memory.library.documents("session")[0]
    ref, of = memory.library.passages(session)[0].ref, (session.id,)
    summary = {"title": "Reconcile invoices", "text": "Two were paid.", "ended": session.ended}
    article = {"definition": "A payment service [1].", "history": "", "evidence": "1", "author": "sample"}
    with memory.ingest.writing():
        for record in (
            WrittenSummary(key=session.id, sources=of, model="sample", **summary),
            ConceptArticle(key="stripe", sources=of, cited=(CitedPassage(ref, session.ended),), **article),
            ReadForDecisions(key=session.id, sources=of, passages=(ref,)),
            PaidAnswer(key="0123456789abcdef", sources=of, model="sample", form={"sources": [1]}),
            AuditDismissal(key="fedcba9876543210"),
        ):
            memory.authored.put(record)


def _relocate(archive):
    with closing(sqlite3.connect(archive)) as database, database:
        for table, column in (("documents", "path"), ("cursors", "file"), ("sources", "path")):
            sql = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
            database.execute(sql, (str(Path.home()), HOME))


def _refs(memory):
    """The first and the last passage of every document."""
    library = memory.library
    passages = (library.passages(document) for document in library.by_number().values())
    return [passage.ref for each in passages for passage in each[:1] + each[-1:]]


def _vacuumed(archive):
    copy = archive.with_name("copy.sqlite")
    with closing(sqlite3.connect(archive)) as database:
        database.execute("VACUUM INTO ?", (str(copy),))
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return copy.read_bytes()


def _exported(memory):
    memory.upkeep.export(stream := BytesIO())
    return gzip.decompress(stream.getvalue())


if __name__ == "__main__":
    main()
