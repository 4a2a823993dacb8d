"""The graph's tables. Nodes carry short labels only; text stays in the archive."""

from collections.abc import Iterator

from engram_store.model.records import DocumentKind

# Raise this with any change below: a graph of another layout is built again.
LAYOUT = 1

DOCUMENT_TABLES: dict[DocumentKind, str] = {"session": "Session", "note": "Article", "chat": "Conversation"}

# `edition` says what a document's part of the graph was made from; `slots` are its active quarter hours.
_DOCUMENT = "id INT64 PRIMARY KEY, project STRING, edition STRING, entities INT64, ended INT64, slots INT64[]"
# A part's id is the id of its passage in the archive.
_PART = "id INT64 PRIMARY KEY, document INT64"

PART_TABLES = ("Passage", "Recap", "Action", "Recollection")

NODES = {
    "Project": "id STRING PRIMARY KEY, name STRING",
    "Entity": "id STRING PRIMARY KEY, name STRING, shape STRING",
    "File": "id STRING PRIMARY KEY, project STRING, path STRING",
    "Session": _DOCUMENT,
    "Article": _DOCUMENT,
    "Conversation": _DOCUMENT,
    "Passage": _PART,
    "Recap": _PART,
    "Action": f"{_PART}, kind STRING, at INT64, outcome STRING, hash STRING",
    "Recollection": _PART,
    "Decision": "id STRING PRIMARY KEY, label STRING, project STRING, category STRING, stated_by STRING, "
    "status STRING, at DOUBLE",
    "Counterfactual": "id STRING PRIMARY KEY, label STRING, concern STRING",
    "Outcome": "id STRING PRIMARY KEY, kind STRING, label STRING, at DOUBLE",
}

# Name: the tables that it joins, and its properties.
RELATIONS: dict[str, tuple[list[tuple[str, str]], str]] = {
    "IN_PROJECT": ([(table, "Project") for table in DOCUMENT_TABLES.values()], ""),
    "PART_OF": (
        [
            *[("Passage", "Session"), ("Recap", "Session"), ("Action", "Session")],
            *[("Passage", "Article"), ("Recollection", "Conversation")],
        ],
        "",
    ),
    "MENTIONED_IN": (
        [("Entity", table) for table in ("Passage", "Recollection", *DOCUMENT_TABLES.values())],
        "times INT64",
    ),
    "NAMES": ([("Entity", "Article")], ""),
    "EDITED": ([("Action", "File")], ""),
    "LINKS_TO": ([("Article", "Article")], ""),
    "CONTINUES": ([("Session", "Session")], ""),
    "DECIDED_IN": ([("Decision", table) for table in DOCUMENT_TABLES.values()], ""),
    "REJECTED": ([("Decision", "Counterfactual")], ""),
    "LED_TO": ([("Decision", "Outcome")], ""),
    "CAUSED_BY": ([("Decision", "Decision")], "evidence STRING"),
    "SUPERSEDES": ([("Decision", "Decision")], "evidence STRING"),
    "CONTRADICTS": ([("Decision", "Decision")], "evidence STRING"),
}

# These depend on several documents at once, and are small enough to be replaced whole.
WEB_NODES = ("Decision", "Counterfactual", "Outcome")  # their edges go with them
WEB_RELATIONS = ("LINKS_TO", "CONTINUES")


def statements() -> Iterator[str]:
    for name, columns in NODES.items():
        yield f"CREATE NODE TABLE {name}({columns})"
    for name, (pairs, properties) in RELATIONS.items():
        parts = [f"FROM {source} TO {target}" for source, target in pairs] + [properties] * bool(properties)
        yield f"CREATE REL TABLE {name}({', '.join(parts)})"
