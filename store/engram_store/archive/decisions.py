"""Decisions: what was found in each document, and the linked whole."""

import os
from collections.abc import Iterable
from operator import attrgetter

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
        body = msgpack.encode(findings) if findings else None
        if body == self._database.value("SELECT body FROM findings WHERE document = ?", document):
            return
        with self._database.writing():
            if body:
                self._database.run("INSERT OR REPLACE INTO findings VALUES (?, ?)", document, body)
            else:
                self._database.run("DELETE FROM findings WHERE document = ?", document)
            self._database.set_meta("findings", os.urandom(8).hex())

    def findings(self) -> dict[int, list[Finding]]:
        return {document: _findings(body) for document, body in self._database.rows("SELECT * FROM findings")}

    def fingerprint(self, document_ids: Iterable[str]) -> str:
        """Changes with any finding, and with the projects of their documents and of these others."""
        projects = self._database.rows(
            "SELECT group_concat(printf('%d %s', number, p.id)) "
            "FROM documents LEFT JOIN projects p USING (place) WHERE number IN "
            f"(SELECT document FROM findings UNION SELECT number FROM documents WHERE id {IN_LIST})",
            as_json(document_ids),
        )
        return f"{self._database.meta('findings')} {checksum(repr(projects))}"

    def all(self) -> list[Decision]:
        """Newest first."""
        return _newest_first(self._database.column("SELECT body FROM decisions"))

    def of(self, document_id: str) -> list[Decision]:
        """Newest first."""
        sql = "SELECT body FROM decisions WHERE document = (SELECT number FROM documents WHERE id = ?)"
        return _newest_first(self._database.column(sql, document_id))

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


def _newest_first(bodies: list[bytes]) -> list[Decision]:
    by_id = sorted(map(_decision, bodies), key=attrgetter("id"))
    return sorted(by_id, key=attrgetter("at"), reverse=True)
