from pathlib import Path

import pytest

from engram_store.audit import audit_folder
from engram_store.model.audit_settings import AuditSettings
from tests.support.notes import write_notes

BACKUP = "The staging database is backed up every night."
REWORDED = "We take a nightly backup of the staging DB."


def pairs(name, wanted):
    """Model-labelled rows: "same" or "different", then two sentences."""
    rows = (line.split("\t") for line in Path(__file__).with_name(name).read_text("utf-8").splitlines())
    return [pair for label, *pair in rows if label == wanted]


def test_the_documented_figures_on_held_out_pairs(findings):
    def reported(label, **settings):
        notes = ({"a.md": first, "b.md": second} for first, second in pairs("held_out_pairs.tsv", label))
        return sum(len(findings("unlinked-similar", each, **settings)) for each in notes)

    assert reported("same") >= 13
    assert reported("different") <= 2
    assert reported("same", min_confidence=0.65) >= 10
    assert reported("different", min_confidence=0.65) <= 1


@pytest.mark.parametrize(("first", "second"), pairs("pairs.tsv", "different"))
def test_near_misses_are_not_reported(findings, first, second):
    assert not findings("unlinked-similar", {"a.md": first, "b.md": second})


def test_three_in_four_paraphrases_are_found_among_each_other(findings):
    same = pairs("pairs.tsv", "same")
    notes = {f"{n}-{side}.md": text for n, pair in enumerate(same) for side, text in enumerate(pair)}
    found = [[each.evidence, each.other_evidence] for each in findings("unlinked-similar", notes)]
    assert all(pair in same for pair in found)
    assert len(found) >= 0.75 * len(same)


def test_one_finding_a_pair_with_both_sentences_and_their_lines(findings):
    notes = {
        "a.md": f"# A\n\n{BACKUP}\n\nLogs older than ninety days are deleted for good.\n",
        "b.md": f"---\ntags: [x]\n---\n- We purge logs once they are older than 90 days.\n- {REWORDED}\n",
    }
    [found] = findings("unlinked-similar", notes)
    assert (found.line, found.evidence, found.other_line, found.other_evidence) == (3, BACKUP, 5, REWORDED)
    assert not findings("unlinked-similar", notes, min_confidence=0.99)


@pytest.mark.parametrize(
    "notes",
    [
        {"a.md": BACKUP, "b.md": f"{REWORDED}\n\nSee [[a]]."},
        {"a.md": f"```\n{BACKUP}\n```", "b.md": REWORDED},
        {"a.md": f"## Related\n- {BACKUP}", "b.md": REWORDED},
        {"2025-01-01.md": BACKUP, "CHANGELOG.md": BACKUP, "b.md": REWORDED},
        dict.fromkeys(["a.md", "b.md", "c.md", "d.md"], BACKUP),
        dict.fromkeys(["a.md", "b.md"], "It is written in Rust and licensed under MIT."),
    ],
    ids=["linked", "code", "related", "records", "template", "pronoun"],
)
def test_repetition_that_is_no_drift(findings, notes):
    assert not findings("unlinked-similar", notes)


def test_a_note_with_no_neighbour_is_information(findings, folder):
    notes = {
        "a.md": BACKUP,
        "b.md": REWORDED,
        "index.md": "[[a]] [[b]] [[c]]",
        "c.md": "Pears ripen in autumn.",
    }
    [found] = findings("weakly-connected", notes)
    assert (found.path, found.is_information) == (str(folder / "c.md"), True)


def test_communities_and_hubs_leave_the_index_out(folder):
    links = {
        "farm": "[[soil]] [[seed]] [[barn]]",
        "soil": "[[seed]]",
        "seed": "",
        "barn": "",
        "tax": "[[vat]]",
    }
    notes = {f"{name}.md": text for name, text in links.items()}
    write_notes(folder, notes | {"vat.md": "", "index.md": "[[farm]] [[tax]] [[vat]] [[soil]]"})
    report = audit_folder(folder, AuditSettings())
    assert [(each.name, len(each.paths)) for each in report.communities] == [("farm", 4), ("tax", 2)]
    assert [(hub.title, hub.links_in, hub.links_out) for hub in report.hubs] == [("farm", 0, 3)]
