"""The graph's tables. Nodes carry short labels only; text stays in the archive."""

from collections.abc import Collection, Iterator

from engram_store.model.records import DocumentKind

# Raise this with any change below: a graph of another layout is built again.
LAYOUT = 6

DOCUMENT_TABLES: dict[DocumentKind, str] = {"session": "Session", "note": "Article", "chat": "Conversation"}

# `slots` are a document's active quarter hours.
_DOCUMENT = "id INT64 PRIMARY KEY, project STRING, entities INT64, ended INT64, slots INT64[]"
# A part's id is the id of its passage in the archive.
_PART = "id INT64 PRIMARY KEY, document INT64"

# A relation's name, with the pairs of tables that it joins, and its properties.
Relations = dict[str, tuple[list[tuple[str, str]], str]]

# The tables of a layer.
NODES = {
    "Entity": "id STRING PRIMARY KEY",  # its name can change with any document, and is in the lexicon
    "File": "id STRING PRIMARY KEY, project STRING, path STRING",
    "Session": _DOCUMENT,
    "Article": _DOCUMENT,
    "Conversation": _DOCUMENT,
    "Passage": _PART,
    "Recap": _PART,
    "Action": f"{_PART}, kind STRING, at INT64, outcome STRING, hash STRING",
    "Recollection": _PART,
    "Fact": "id STRING PRIMARY KEY, document INT64, kind STRING, key STRING, label STRING, at DOUBLE",
}

RELATIONS: Relations = {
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
}

# Queries follow these against their direction too, from a document, passage or file to what leads to it.
FOLLOWED_BACKWARDS = frozenset({"MENTIONED_IN", "EDITED"})

# The tables of the links file. Their rows depend on several documents at once, and are replaced whole.
LINK_NODES = {
    "Document": "id INT64 PRIMARY KEY",
    "Decision": "id STRING PRIMARY KEY, label STRING, project STRING, category STRING, stated_by STRING, "
    "status STRING, at DOUBLE",
    "Outcome": "id STRING PRIMARY KEY, kind STRING, key STRING",  # the id is that of a layer's Fact
}

LINK_RELATIONS: Relations = {
    "LINKS_TO": ([("Document", "Document")], ""),
    "CONTINUES": ([("Document", "Document")], ""),
    "DECIDED_IN": ([("Decision", "Document")], ""),
    "LED_TO": ([("Decision", "Outcome")], ""),
    "CAUSED_BY": ([("Decision", "Decision")], "evidence STRING"),
    "SUPERSEDES": ([("Decision", "Decision")], "evidence STRING"),
}


def prose_table(kind: DocumentKind) -> str:
    return "Recollection" if kind == "chat" else "Passage"


def columns(node: str) -> list[tuple[str, str]]:
    """The name and the type of each."""
    return [(name, type_) for name, type_, *_ in map(str.split, (NODES | LINK_NODES)[node].split(", "))]


def statements(nodes: Collection[str], relations: Relations, two_way: Collection[str]) -> Iterator[str]:
    """Create these node tables, and the relations among them. Only `two_way` get an index by target."""
    for name in nodes:
        yield f"CREATE NODE TABLE {name}({(NODES | LINK_NODES)[name]})"
    for name, (pairs, properties) in relations.items():
        if parts := [
            f"FROM {source} TO {target}" for source, target in pairs if {source, target} <= {*nodes}
        ]:
            storage = "" if name in two_way else " WITH (storage_direction = 'fwd')"
            yield f"CREATE REL TABLE {name}({', '.join(filter(None, [*parts, properties]))}){storage}"
