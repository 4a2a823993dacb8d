from datetime import date

from engram_store.model.records import Scope

NYGARD = """# 7. Use PostgreSQL for orders

Date: 2026-01-05

## Status

{status}

## Context

Orders need transactions.

## Decision

We will use PostgreSQL for orders.

## Alternatives considered

- MongoDB: no joins
- DynamoDB — ties us to one cloud
"""
MADR = """# Front-end framework

## Considered Options

* React
* Svelte

## Decision Outcome

Chosen option: "Svelte", because the bundle is smallest.

## Pros and Cons of the Options

### React

* Good, because everyone knows it
* Bad, because it is heavy
"""


def decisions(memory, vault, text):
    (vault / "note.md").write_text(text, encoding="utf-8")
    memory.ingest.run([vault])
    return memory.decisions.find(Scope(), dismissed=True)


def rejected(decision):
    return [(each.option, each.concern) for each in decision.rejected]


def test_an_adr(memory, vault):
    [found] = decisions(memory, vault, NYGARD.format(status="Accepted"))
    assert (found.chosen, found.reason, found.subject) == (
        "Use PostgreSQL for orders",
        "Orders need transactions",
        "orders",
    )
    assert rejected(found) == [("MongoDB", "no joins"), ("DynamoDB", "ties us to one cloud")]
    assert (found.stated_by, found.category, found.status) == ("note", "architecture", "active")
    assert found.quote == "We will use PostgreSQL for orders."


def test_an_adr_says_whether_it_holds(memory, vault):
    assert decisions(memory, vault, NYGARD.format(status="Proposed")) == []
    assert decisions(memory, vault, NYGARD.format(status="Superseded by 9"))[0].status == "superseded"
    assert decisions(memory, vault, NYGARD.format(status="Rejected"))[0].chosen.startswith(
        "Do not use PostgreSQL"
    )


def test_an_adr_with_pros_and_cons(memory, vault):
    [found] = decisions(memory, vault, MADR)
    assert (found.chosen, found.reason) == ("Use Svelte", "the bundle is smallest")
    assert rejected(found) == [("React", "it is heavy")]


def test_lists_and_labels_but_not_prose(memory, vault):
    text = (
        "# Week 9\n\nIt returns a list instead of a set.\n\n**Decision:** ship on Fridays\n\n"
        "## Open decisions\n\n- Pick a logo\n\n"
        "## Decisions\n\n- We chose Fly over Heroku because it is cheaper\n- [ ] Decide on a name\n"
    )
    assert {each.chosen for each in decisions(memory, vault, text)} == {"Ship on Fridays", "Use Fly"}


def test_a_dismissal_outlasts_edits_elsewhere_and_a_deleted_note_takes_its_decisions(memory, vault):
    text = "# Log\n\n## Decisions\n\n- Use Fly instead of Heroku\n"
    memory.decisions.editor.dismiss(*decisions(memory, vault, text))
    [found] = decisions(memory, vault, text.replace("# Log", "# Log\n\nA new opening."))
    assert found.status == "dismissed"
    (vault / "note.md").unlink()
    memory.ingest.run([vault])
    assert memory.decisions.find(Scope(), dismissed=True) == []


def test_an_adr_is_dated_by_its_date_line(memory, vault):
    [found] = decisions(memory, vault, NYGARD.format(status="Accepted"))
    assert (date.fromtimestamp(found.at), found.signal) == (date(2026, 1, 5), "record")


def test_a_log_kept_as_a_table(memory, vault):
    log = """## Decision log

| Date | Decision | Rationale | Alternatives | Status |
|---|---|---|---|---|
| 2026-01-05 | Use Alembic | It knows SQLAlchemy | Flyway, raw SQL | accepted |
| soon | Ruff instead of Flake8 | | - |
| 2026-01-07 | Use Nix | | | proposed |
"""
    ruff, alembic = decisions(memory, vault, log)
    assert (ruff.chosen, rejected(ruff)) == ("Ruff", [("Flake8", "")])
    assert (alembic.reason, rejected(alembic)) == ("It knows SQLAlchemy", [("Flyway", ""), ("raw SQL", "")])
    assert date.fromtimestamp(alembic.at) == date(2026, 1, 5)


def test_what_a_meeting_decided_against(memory, vault):
    [found] = decisions(
        memory, vault, "## Decisions\n\n- We decided against microservices because we are three\n"
    )
    assert (rejected(found), found.reason) == ([("microservices", "")], "we are three")
    assert memory.decisions.warnings("Split the app into microservices", Scope())
