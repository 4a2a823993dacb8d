"""Decisions: what was found in each document, and the linked whole."""

from collections.abc import Iterable
from hashlib import blake2b

from msgspec import msgpack

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.model.decisions import Decision, Finding
from engram_store.text.checksum import checksum

_findings = msgpack.Decoder(list[Finding]).decode
_decision = msgpack.Decoder(Decision).decode


class DecisionTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save_findings(self, document: int, findings: list[Finding]) -> None:
        if findings:
            self._database.run(
                "INSERT OR REPLACE INTO findings VALUES (?, ?)", document, msgpack.encode(findings)
            )
        else:
            self._database.run("DELETE FROM findings WHERE document = ?", document)

    def findings(self) -> dict[int, list[Finding]]:
        return {document: _findings(body) for document, body in self._database.rows("SELECT * FROM findings")}

    def fingerprint(self, document_ids: Iterable[str]) -> str:
        """Of all findings, and of the projects of their documents and of these others."""
        digest = blake2b(digest_size=12)
        for (body,) in self._database.stream("SELECT body FROM findings ORDER BY document"):
            digest.update(body)
        projects = self._database.rows(
            "SELECT d.number, p.id FROM documents d LEFT JOIN projects p USING (place) "
            f"WHERE d.number IN (SELECT document FROM findings) OR d.id {IN_LIST} ORDER BY d.number",
            as_json(document_ids),
        )
        return f"{digest.hexdigest()} {checksum(repr(projects))}"

    def all(self) -> list[Decision]:
        """Newest first."""
        decisions = map(_decision, self._database.column("SELECT body FROM decisions"))
        return sorted(decisions, key=lambda each: (-each.at, each.id))

    def replace(self, decisions: Iterable[tuple[int, Decision]]) -> bool:
        """Hold just these, each under its document's number or 0. Says whether anything changed."""
        encode = msgpack.Encoder().encode
        wanted = {(each.id, document, encode(each)) for document, each in decisions}
        held = set(self._database.rows("SELECT id, document, body FROM decisions"))
        if wanted == held:
            return False
        with self._database.writing():
            outdated = as_json(row[0] for row in held - wanted)
            self._database.run(f"DELETE FROM decisions WHERE id {IN_LIST}", outdated)
            self._database.run_many("INSERT INTO decisions VALUES (?, ?, ?)", sorted(wanted - held))
        return True
