"""The SQLite archive: evidence, what was authored, and what is derived from the two."""

from engram_store.archive.authored import AuthoredTable
from engram_store.archive.cursors import Cursors
from engram_store.archive.database import Database
from engram_store.archive.decisions import DecisionTables
from engram_store.archive.digests import Digests
from engram_store.archive.documents import Documents
from engram_store.archive.duties import Duties
from engram_store.archive.eraser import Eraser
from engram_store.archive.events import Events
from engram_store.archive.facts import FactTables
from engram_store.archive.mentions import MentionTables
from engram_store.archive.notes import Notes
from engram_store.archive.passages import Passages
from engram_store.archive.places import Places
from engram_store.archive.tombstones import Tombstones
from engram_store.home import Home
from engram_store.redact import RULES_CHECKSUM


class Archive:
    def __init__(self, home: Home) -> None:
        home.create()
        self.home = home
        self.database = database = Database(home.archive)
        self.writing = database.writing
        self.snapshot = database.snapshot
        self.documents = Documents(database)
        self.places = Places(database)
        self.events = Events(database)
        self.notes = Notes(database)
        self.cursors = Cursors(database)
        self.authored = AuthoredTable(database)
        self.tombstones = Tombstones(database)
        self.facts = FactTables(database)
        self.mentions = MentionTables(database)
        self.digests = Digests(database, self.mentions)
        self.passages = Passages(database)
        self.decisions = DecisionTables(database)
        self.duties = Duties(database)
        self.eraser = Eraser(database, self.passages, self.tombstones, self.duties)

    @property
    def state(self) -> str:
        """Changes whenever anything derived does."""
        return str(self.database.meta("state"))

    @property
    def epoch(self) -> str:
        """Changes when facts are erased or derived anew, so nothing built on the old one is extended."""
        return str(self.database.meta("epoch"))

    def is_empty(self) -> bool:
        tables = ("documents", "authored", "tombstones")
        return not any(self.database.value(f"SELECT 1 FROM {table} LIMIT 1") for table in tables)

    def is_settled(self) -> bool:
        """Whether all that is derived, across documents too, reflects the first two tiers."""
        return bool(self.database.meta("settled") == self._progress() and not self.documents.stale())

    def is_outdated(self) -> bool:
        """Whether an upgrade has changed the derived tables, and they have not been filled again."""
        return bool(self.database.meta("outdated"))

    def mark_outdated(self) -> None:
        self.database.set_meta("outdated", True)

    def needs_redaction(self) -> bool:
        """Whether the built-in redaction rules have changed since the stored text met them."""
        return bool(self.database.meta("redaction") != RULES_CHECKSUM)

    def mark_redacted_with(self, rules: str) -> None:
        self.database.set_meta("redaction", rules)

    def mark_settled(self) -> None:
        self.database.set_meta("outdated", False)
        self.database.set_meta("settled", self._progress())

    def _progress(self) -> str:
        return f"{self.state} {self.authored.last_change()}"

    def close(self) -> None:
        self.database.close()
