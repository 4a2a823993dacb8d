"""The graph's tables. Nodes carry short labels only; text stays in the archive."""

from collections.abc import Iterator

from engram_store.model.records import DocumentKind

# Raise this with any change below: a graph of another layout is built again.
LAYOUT = 3

DOCUMENT_TABLES: dict[DocumentKind, str] = {"session": "Session", "note": "Article", "chat": "Conversation"}

# `edition` says what a document's part of the graph was made from; `slots` are its active quarter hours.
_DOCUMENT = "id INT64 PRIMARY KEY, project STRING, edition STRING, entities INT64, ended INT64, slots INT64[]"
# A part's id is the id of its passage in the archive.
_PART = "id INT64 PRIMARY KEY, document INT64"

PART_TABLES = ("Passage", "Recap", "Action", "Recollection", "Fact")

NODES = {
    "Entity": "id STRING PRIMARY KEY, name STRING, shape STRING",
    "File": "id STRING PRIMARY KEY, project STRING, path STRING",
    "Session": _DOCUMENT,
    "Article": _DOCUMENT,
    "Conversation": _DOCUMENT,
    "Passage": _PART,
    "Recap": _PART,
    "Action": f"{_PART}, kind STRING, at INT64, outcome STRING, hash STRING",
    "Recollection": _PART,
    "Fact": "id STRING PRIMARY KEY, document INT64, kind STRING, key STRING, label STRING, at DOUBLE",
    "Decision": "id STRING PRIMARY KEY, label STRING, project STRING, category STRING, stated_by STRING, "
    "status STRING, at DOUBLE",
}

# Name: the tables that it joins, and its properties.
RELATIONS: dict[str, tuple[list[tuple[str, str]], str]] = {
    "PART_OF": (
        [
            *[("Passage", "Session"), ("Recap", "Session"), ("Action", "Session")],
            *[("Passage", "Article"), ("Recollection", "Conversation")],
            *[("Fact", table) for table in DOCUMENT_TABLES.values()],
        ],
        "",
    ),
    "MENTIONED_IN": (
        [("Entity", table) for table in ("Passage", "Recollection", *DOCUMENT_TABLES.values())],
        "times INT64",
    ),
    "NAMES": ([("Entity", "Article")], ""),
    "EDITED": ([("Action", "File")], ""),
    "ABOUT": (
        [("Fact", table) for table in ("Passage", "Recollection", "Action", "File", "Entity", "Fact")],
        "",
    ),
    "LINKS_TO": ([("Article", "Article")], ""),
    "CONTINUES": ([("Session", "Session")], ""),
    "DECIDED_IN": ([("Decision", table) for table in DOCUMENT_TABLES.values()], ""),
    "LED_TO": ([("Decision", "Fact")], ""),
    "CAUSED_BY": ([("Decision", "Decision")], "evidence STRING"),
    "SUPERSEDES": ([("Decision", "Decision")], "evidence STRING"),
}

# These depend on several documents at once, and are small enough to be replaced whole.
CROSS_DOCUMENT_NODES = ("Decision",)  # their edges go with them
CROSS_DOCUMENT_RELATIONS = ("LINKS_TO", "CONTINUES")


def prose_table(kind: DocumentKind) -> str:
    return "Recollection" if kind == "chat" else "Passage"


def statements() -> Iterator[str]:
    for name, columns in NODES.items():
        yield f"CREATE NODE TABLE {name}({columns})"
    for name, (pairs, properties) in RELATIONS.items():
        parts = [f"FROM {source} TO {target}" for source, target in pairs]
        if properties:
            parts.append(properties)
        yield f"CREATE REL TABLE {name}({', '.join(parts)})"
