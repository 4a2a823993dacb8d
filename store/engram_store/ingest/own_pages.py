"""Recognise the wiki pages that this memory compiled. Stored as notes, they would outlive `forget`."""

import re
from pathlib import Path
from urllib.parse import unquote

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.library.wiki_folders import wiki_folders
from engram_store.sources.notes.files import GENERATED_REGION, is_generated
from engram_store.sources.notes.front_matter import read_front_matter

_SOURCE = re.compile(rf"^{GENERATED_REGION} \w* from:(\S+)", re.MULTILINE)


class OwnPages:
    """A vault is never read. A bundle is made to be handed on, so one from another memory is."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._wikis = wiki_folders(archive.home)
        self._forgotten = archive.tombstones.load()

    def includes(self, path: Path, text: str) -> bool:
        if not is_generated(text):
            return False
        is_bundle = read_front_matter(text).first("generated.by", "okf_version")
        if not is_bundle or any(path.resolve().is_relative_to(wiki.path) for wiki in self._wikis):
            return True
        if source := _SOURCE.search(text):
            document = unquote(source[1])
            return bool(self._archive.documents.entry(document)) or self._forgotten.holds(
                "document", document
            )
        return any(wiki.format == "okf" for wiki in self._wikis)  # it names no source, so it may be a copy

    def stored(self) -> list[Entry]:
        """Own pages that are in the archive anyway, such as a bundle that was read before its sessions."""
        notes = self._archive.notes
        return [
            entry
            for entry in self._archive.documents.entries("note")
            if self.includes(Path(entry.path), notes.current(entry.number).text)
        ]
