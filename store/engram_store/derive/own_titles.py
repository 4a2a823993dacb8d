"""The title that the person gave a session with `engram rename` takes the place of every other."""

from engram_store.archive import Archive
from engram_store.model.work import OwnTitle
from engram_store.text.checksum import checksum


def own_title(archive: Archive, session_id: str) -> str:
    stored = archive.authored.get(OwnTitle, session_id)
    return stored.text if stored else ""


def sync_titles(archive: Archive) -> None:
    """Have each session derived again whose title was set, changed or removed, here or by an import."""
    wanted = {f"{checksum(each.text)} {each.key}" for each in archive.authored.all(OwnTitle)}
    applied = set((archive.database.meta("titles") or "").splitlines())
    if changed := wanted ^ applied:
        entries = (archive.documents.entry(each.partition(" ")[2]) for each in changed)
        with archive.writing():
            archive.documents.revise(entry.number for entry in entries if entry)
            archive.database.set_meta("titles", "\n".join(sorted(wanted)))
