"""All that an archive must never lose, read through the library, as JSON data."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from msgspec.json import decode, encode

from engram_store.model.records import Authored
from engram_store.model.refs import Ref

SAMPLES = sorted(Path(__file__).parent.glob("format_*"))
FORMAT_1 = SAMPLES[0]
FORGOTTEN = "f0690000-0000-4000-8000-000000000001"

_SESSION_FIELDS = ("agent", "path", "cwd", "branch", "host", "project", "project_id", "forked_from")


@cache
def authored_kinds():
    for package in ("engram_store", "engram_tui"):
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    kinds = (kind for kind in Authored.__subclasses__() if kind.__module__.startswith("engram_"))
    return {kind.__name__: kind for kind in kinds}


def contents(memory, refs):
    library = memory.library
    sessions = {
        each.id: {name: getattr(each, name) for name in _SESSION_FIELDS} | {"events": library.events(each)}
        for each in library.documents("session")
    }
    notes = {
        each.id: {
            "path": each.path,
            "versions": [{"number": v.number, "at": v.at, "text": v.text} for v in library.versions(each)],
        }
        for each in library.documents("note")
    }
    authored = {
        name: {record.key: record for record in records}
        for name, kind in authored_kinds().items()
        if (records := memory.authored.all(kind))
    }
    cited = {ref: library.cite(Ref.parse(ref)).text for ref in refs}
    return decode(encode({"sessions": sessions, "notes": notes, "authored": authored, "refs": cited}))
