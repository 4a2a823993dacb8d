"""Decisions: what was found in each document, and the linked whole."""

import os
from collections.abc import Collection, Iterable
from operator import attrgetter

from msgspec import json, msgpack

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.archive.passages import any_of
from engram_store.model.decisions import Decision, Finding
from engram_store.model.records import Scope
from engram_store.text.checksum import checksum
from engram_store.text.terms import Phrase, indexable

_decisions = msgpack.Decoder(list[Decision]).decode
_decision = msgpack.Decoder(Decision).decode

_FINDINGS = "findings f JOIN documents d ON d.number = f.document LEFT JOIN projects p USING (place)"
# A decision of no project belongs to every project.
_IN_PROJECT = "project IN (?, '')"


class DecisionTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save_findings(self, document: int, findings: list[Finding]) -> None:
        body = msgpack.encode(findings) if findings else None
        if body == self._database.value("SELECT body FROM findings WHERE document = ?", document):
            return
        if body:
            self._database.run("REPLACE INTO findings VALUES (?, hex(randomblob(8)), ?)", document, body)
        else:
            self._database.run("DELETE FROM findings WHERE document = ?", document)

    def findings(self, project_ids: Iterable[str]) -> dict[int, list[Decision]]:
        """By document. They are not yet corrected or linked, and do not name their document."""
        sql = f"SELECT f.document FROM {_FINDINGS} WHERE coalesce(p.id, '') {IN_LIST}"
        rows = self._database.stream(
            f"SELECT document, body FROM findings WHERE document IN ({sql})", as_json(project_ids)
        )
        return {document: _decisions(body) for document, body in rows}

    def finding_stamps(self) -> dict[str, str]:
        """By project id. Each changes with any finding of that project."""
        sql = f"SELECT coalesce(p.id, ''), group_concat(stamp) FROM {_FINDINGS} GROUP BY 1"
        return {project: checksum(stamps) for project, stamps in self._database.rows(sql)}

    def linked_from(self) -> dict[str, str]:
        """By project id, what its decisions were made from, as `replace` was told."""
        return json.decode(self._database.meta("linked projects") or "{}", type=dict[str, str])

    @property
    def stamp(self) -> str:
        """Changes with any linked decision."""
        return str(self._database.meta("linked"))

    def all(self, project_id: str | None = None) -> list[Decision]:
        """Newest first, as from the methods below."""
        return self._select(_IN_PROJECT, project_id) if project_id else self._select("true")

    def of(self, document_id: str) -> list[Decision]:
        return self._select("document = (SELECT number FROM documents WHERE id = ?)", document_id)

    def originals(self) -> list[Decision]:
        """Those that restate no other."""
        return self._select("original = id")

    def with_keys(self, keys: Collection[str], scope: Scope, limit: int = -1) -> list[Decision]:
        """Those with one of these `Decision.lookup_keys`, with all that restate them or that they restate.

        With a `limit`: so many of the scope's best matches, and so many of its newest originals too.
        """
        database, (where, values) = self._database, _within(scope)
        sql = f"SELECT id FROM decisions WHERE original = id AND {where} ORDER BY at DESC LIMIT ?"
        newest = database.column(sql, *values, limit) if limit > 0 else []
        sql = (
            "SELECT original FROM decision_index(?) i CROSS JOIN decisions ON number = i.rowid "
            f"WHERE {where} ORDER BY +rank LIMIT ?"
        )
        matched = database.column(sql, any_of(map(Phrase, keys)), *values, limit) if keys else []
        return self._select(f"original {IN_LIST} OR id {IN_LIST}", as_json(set(matched)), as_json(newest))

    def _select(self, condition: str, *values: object) -> list[Decision]:
        rows = self._database.stream(f"SELECT body FROM decisions WHERE {condition}", *values)
        by_id = sorted((_decision(body) for (body,) in rows), key=attrgetter("id"))
        return sorted(by_id, key=attrgetter("at"), reverse=True)

    def projects_of(self, ids: Iterable[str]) -> dict[str, str]:
        sql = f"SELECT id, project FROM decisions WHERE id {IN_LIST}"
        return dict(self._database.rows(sql, as_json(ids)))

    def replace(
        self, project_ids: Collection[str], decisions: list[tuple[int, Decision]], made_from: dict[str, str]
    ) -> None:
        """Let these projects hold just these decisions, each under its document's number or 0."""
        database, encode = self._database, msgpack.Encoder().encode
        with database.writing():
            sql = f"SELECT id, document, body FROM decisions WHERE project {IN_LIST}"
            held = {row[0]: row[1:] for row in database.stream(sql, as_json(project_ids))}
            changed = [
                (document, each, body)
                for document, each in decisions
                if held.pop(each.id, None) != (document, body := encode(each))
            ]
            self._remove([*held, *(each.id for _, each, _ in changed)])
            self._add(changed)
            database.set_meta("linked projects", json.encode(made_from))
            if changed or held:
                database.set_meta("linked", os.urandom(8).hex())
                database.touch()

    def _remove(self, ids: list[str]) -> None:
        numbers = f"SELECT number FROM decisions WHERE id {IN_LIST}"
        self._database.run(f"DELETE FROM decision_index WHERE rowid IN ({numbers})", as_json(ids))
        self._database.run(f"DELETE FROM decisions WHERE id {IN_LIST}", as_json(ids))

    def _add(self, decisions: list[tuple[int, Decision, bytes]]) -> None:
        first = 1 + (self._database.value("SELECT max(number) FROM decisions") or 0)
        rows, keys = [], []
        for number, (document, each, body) in enumerate(decisions, first):
            rows.append((number, each.id, document, each.project_id, each.restates or each.id, each.at, body))
            keys.append((number, indexable(" ".join(each.lookup_keys)), document))
        self._database.run_many("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.run_many("INSERT INTO decision_index (rowid, keys, document) VALUES (?, ?, ?)", keys)


def _within(scope: Scope) -> tuple[str, list[str]]:
    """A condition and its values, so that the decisions that a scope hides do not use up a limit."""
    conditions, values = [f"project NOT {IN_LIST}"], [as_json(scope.hidden.projects)]
    if scope.project_id:
        conditions.append(_IN_PROJECT)
        values.append(scope.project_id)
    if scope.hidden.documents or scope.kinds != Scope().kinds:
        hidden = f"SELECT d.number FROM documents d WHERE d.id {IN_LIST} OR d.kind NOT {IN_LIST}"
        conditions.append(f"decisions.document NOT IN ({hidden})")
        values += as_json(scope.hidden.documents), as_json(scope.kinds)
    return " AND ".join(conditions), values
