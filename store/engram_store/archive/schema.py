"""The archive's tables, and the steps from each released format to the next."""

import sqlite3
from collections.abc import Callable

from msgspec import json, msgpack

from engram_store.text.checksum import checksum
from engram_store.text.plain import word_set

FORMAT = 2
PAGE_SIZE = 32768

# What was read. Nothing can make it again once the agents have deleted their files.
EVIDENCE = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE places (
    number INTEGER PRIMARY KEY,
    body TEXT NOT NULL UNIQUE
);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    path TEXT NOT NULL DEFAULT '',
    agent TEXT NOT NULL DEFAULT '',
    cwd TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT '',
    remote TEXT NOT NULL DEFAULT '',
    forked_from TEXT NOT NULL DEFAULT '',
    host TEXT NOT NULL DEFAULT '',
    place INTEGER,
    removed INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX events_by_hash ON events (hash);
CREATE TABLE copies (
    key TEXT NOT NULL,
    document INTEGER NOT NULL,
    hash INTEGER NOT NULL,
    PRIMARY KEY (key, document)
) WITHOUT ROWID;
CREATE INDEX copies_by_document ON copies (document);
CREATE TABLE note_versions (
    document INTEGER NOT NULL,
    number INTEGER NOT NULL,
    at REAL NOT NULL,
    checksum TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (document, number)
);
CREATE TABLE cursors (
    file TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    documents TEXT NOT NULL,
    body BLOB NOT NULL
);
CREATE TABLE sources (path TEXT PRIMARY KEY) WITHOUT ROWID;
"""

# What people, their agents and paid models wrote. A record without a body was deleted.
AUTHORED = """
CREATE TABLE authored (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT,
    PRIMARY KEY (kind, key)
);
CREATE TABLE tombstones (checksum TEXT PRIMARY KEY) WITHOUT ROWID;
"""

DELETED_PREFIX = "deleted:"


def deletion_key(key: str) -> str:
    """The key of the row that marks an authored record as deleted. Its own key can be the person's words."""
    return key if key.startswith(DELETED_PREFIX) else DELETED_PREFIX + checksum(key)


def _hide_deleted_keys(connection: sqlite3.Connection) -> None:
    deleted = connection.execute("SELECT rowid, key FROM authored WHERE body IS NULL").fetchall()
    sql = "UPDATE authored SET key = ? WHERE rowid = ?"
    connection.executemany(sql, [(deletion_key(key), row) for row, key in deleted])


def _spare_stored_notes(connection: sqlite3.Connection) -> None:
    """Format 1 kept a tombstone for the text of a forgotten note even if another note had that text."""
    texts = connection.execute("SELECT checksum FROM note_versions").fetchall()
    sql = "DELETE FROM tombstones WHERE checksum = ?"
    connection.executemany(sql, [(checksum(f"note:{text}"),) for (text,) in texts])


# SQL statements separated by semicolons, or a function for what SQL cannot do.
MigrationStep = str | Callable[[sqlite3.Connection], None]


def _keep_corrected_decisions(connection: sqlite3.Connection) -> None:
    """Copy each corrected decision into its correction: format 1 kept its words only as derived rows."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'decisions'").fetchone():
        return
    corrected = connection.execute(
        "SELECT a.key, a.body, d.body FROM authored a JOIN decisions d ON d.id = a.key "
        "WHERE a.kind = 'DecisionCorrection' AND a.body NOT NULL"
    )
    words = word_set("id chosen rejected reason subject category stated_by signal quote ref at")
    for key, correction, decision in corrected.fetchall():
        original = {name: value for name, value in msgpack.decode(decision).items() if name in words}
        body = json.encode(json.decode(correction) | {"original": original}).decode()
        connection.execute(
            "UPDATE authored SET body = ? WHERE kind = 'DecisionCorrection' AND key = ?", (body, key)
        )


# The steps that take the first two tiers from the format that is their key to the next, in one
# transaction. A new archive runs them all, so EVIDENCE and AUTHORED stay as format 1 had them.
MIGRATIONS: dict[int, list[MigrationStep]] = {
    0: [EVIDENCE, AUTHORED],
    1: [
        # Refs name a note's version by its text. Those of format 1 went by its number, and still open.
        "ALTER TABLE note_versions ADD COLUMN anchors TEXT NOT NULL DEFAULT ''",
        "UPDATE note_versions SET anchors = substr(checksum, 1, 8) || ' v' || number",
        # Format 1 garbled notes in legacy encodings and left out empty ones: read them all again.
        """UPDATE cursors SET stamp = ''
        WHERE length(body) = 0 AND (documents = '' OR documents LIKE 'note-%')""",
        _hide_deleted_keys,
        _spare_stored_notes,
        # Format 1 could leave deleted text in any copy: request every duty (see archive/duties.py).
        """INSERT INTO meta SELECT 'duty:' || value, 'upgrade'
        FROM json_each('["archive", "graph", "wikis", "backups"]')
        WHERE EXISTS (SELECT 1 FROM tombstones) OR EXISTS (SELECT 1 FROM authored WHERE body IS NULL)
           OR EXISTS (SELECT 1 FROM meta WHERE name = 'scrub' AND value)""",
        _keep_corrected_decisions,
    ],
}

# Raise this with any change to the tables below. Those that differ are dropped and every fact is derived
# again, which needs no migration. A change to how rows are made only raises the version of its fact.
# `salvage.py` tells rows by their shape, so no index here may consist of three integers.
DERIVATION = 5
RETIRED = ("names",)  # derived tables that an earlier derivation had

DERIVED = {
    "fact_versions": "CREATE TABLE fact_versions (fact TEXT PRIMARY KEY, version INTEGER NOT NULL)",
    "fact_queue": """CREATE TABLE fact_queue (
        document INTEGER NOT NULL, fact TEXT NOT NULL, PRIMARY KEY (document, fact)
    ) WITHOUT ROWID""",
    "checkpoints": """CREATE TABLE checkpoints (
        document INTEGER NOT NULL,
        fact TEXT NOT NULL,
        position INTEGER NOT NULL,
        next_event INTEGER NOT NULL,
        rows INTEGER NOT NULL,
        state BLOB NOT NULL,
        PRIMARY KEY (document, fact)
    )""",
    "fact_rows": """CREATE TABLE fact_rows (
        document INTEGER NOT NULL,
        fact TEXT NOT NULL,
        number INTEGER NOT NULL,
        type TEXT NOT NULL,
        key TEXT NOT NULL,
        at REAL NOT NULL,
        body BLOB NOT NULL,
        PRIMARY KEY (document, fact, number)
    );
    CREATE INDEX fact_rows_by_key ON fact_rows (type, key);
    CREATE INDEX fact_rows_by_time ON fact_rows (type, at, document)""",
    "projects": """CREATE TABLE projects (
        place INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, short_name TEXT NOT NULL,
        root TEXT NOT NULL
    )""",
    "digests": """CREATE TABLE digests (
        document INTEGER PRIMARY KEY,
        revision INTEGER NOT NULL,
        title TEXT NOT NULL,
        description TEXT NOT NULL,
        asked TEXT NOT NULL,
        did TEXT NOT NULL,
        ending TEXT NOT NULL,
        forked_from TEXT NOT NULL,
        started REAL NOT NULL,
        ended REAL NOT NULL,
        prompts INTEGER NOT NULL,
        messages INTEGER NOT NULL,
        edits INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        passages INTEGER NOT NULL
    );
    CREATE INDEX digests_by_end ON digests (ended)""",
    "details": """CREATE TABLE details (
        document INTEGER PRIMARY KEY, tokens BLOB, titles BLOB, links BLOB, files TEXT
    )""",
    "traces": """CREATE TABLE traces (
        document INTEGER NOT NULL, number INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (document, number)
    ) WITHOUT ROWID""",
    "mentions": """CREATE TABLE mentions (
        document INTEGER NOT NULL,
        key TEXT NOT NULL,
        count INTEGER NOT NULL,
        spelling TEXT NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (document, key)
    ) WITHOUT ROWID;
    CREATE INDEX mentions_by_key ON mentions (key, count, spelling)""",
    "occurrences": """CREATE TABLE occurrences (
        document INTEGER NOT NULL, key TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (document, key)
    ) WITHOUT ROWID""",
    "vocabulary": """CREATE TABLE vocabulary (
        term TEXT NOT NULL, taught INTEGER NOT NULL, PRIMARY KEY (term, taught)
    ) WITHOUT ROWID""",
    "findings": """CREATE TABLE findings (
        document INTEGER PRIMARY KEY, stamp TEXT NOT NULL, body BLOB NOT NULL
    );
    CREATE INDEX findings_stamps ON findings (document, stamp)""",
    "decisions": """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        document INTEGER NOT NULL,
        project TEXT NOT NULL,
        original TEXT NOT NULL,
        at REAL NOT NULL,
        body BLOB NOT NULL
    );
    CREATE INDEX decisions_by_document ON decisions (document);
    CREATE INDEX decisions_by_project ON decisions (project);
    CREATE INDEX decisions_by_original ON decisions (original);
    CREATE INDEX original_decisions ON decisions (at, project) WHERE original = id""",
    # A row's id is the number of its decision.
    "decision_index": "CREATE VIRTUAL TABLE decision_index USING fts5(keys, document UNINDEXED)",
    "passages": """CREATE TABLE passages (
        id INTEGER PRIMARY KEY,
        size INTEGER NOT NULL,
        origin TEXT NOT NULL,
        kind TEXT NOT NULL,
        at REAL NOT NULL,
        ref TEXT NOT NULL,
        heading TEXT NOT NULL,
        text TEXT NOT NULL
    )""",
    "vectors": "CREATE TABLE vectors (id INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    # No stemming here, or a prefix would miss the words it begins: readers expand their own words.
    "text_index": """CREATE VIRTUAL TABLE text_index USING fts5(
        text, extra, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2'
    );
    INSERT INTO text_index (text_index, rank)
    VALUES ('hashsize', 33554432), ('automerge', 16), ('crisismerge', 48)""",
    "text_words": "CREATE VIRTUAL TABLE text_words USING fts5vocab(text_index, row)",
    "text_instances": "CREATE VIRTUAL TABLE text_instances USING fts5vocab(text_index, instance)",
}
