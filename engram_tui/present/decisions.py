"""Decisions as JSON."""

from typing import Any

from engram_store.decisions.describe import project_name, relatives
from engram_store.decisions.weight import weight
from engram_store.library.documents import Library
from engram_store.model.decisions import Decision, Episode, RejectionWarning
from engram_store.model.labels import iso


def _source_json(decision: Decision, library: Library) -> dict[str, Any]:
    return {
        "session": decision.document if decision.kind == "session" else None,
        "document": decision.document or None,
        "ref": decision.ref or None,
        "project": project_name(decision, library),
        "date": iso(decision.at),
    }


def decision_json(decision: Decision, library: Library) -> dict[str, Any]:
    names = ("id", "chosen", "reason", "subject", "quote", "status", "confirmed", "stated_by", "signal")
    return {name: getattr(decision, name) for name in names} | {
        **_source_json(decision, library),
        "class": decision.category,
        "weight": float(f"{weight(decision):.4g}"),
        "rejected": [each.option for each in decision.rejected],
        "concerns": [each.concern for each in decision.rejected],
        "outcomes": [
            {
                "kind": each.kind,
                "text": each.text,
                "date": iso(each.at),
                "ref": each.ref or None,
                "by": each.by,
            }
            for each in decision.outcomes
        ],
    }


def episode_json(episode: Episode, library: Library) -> dict[str, Any]:
    around = {
        name.replace(" ", "_"): [
            {
                "id": each.decision.id,
                "chosen": each.decision.chosen,
                "evidence": each.evidence,
                "depth": each.depth,
            }
            for each in group
        ]
        for name, group in relatives(episode).items()
    }
    restated = [_source_json(each, library) for each in episode.restatements]
    return decision_json(episode.decision, library) | around | {"restated": restated}


def caution_json(warning: RejectionWarning, library: Library) -> dict[str, Any]:
    decision = warning.decision
    words = {"rejected": warning.rejected, "reason": warning.reason, "chosen": decision.chosen}
    return {"id": decision.id, **words, "sure": warning.sure, **_source_json(decision, library)}
