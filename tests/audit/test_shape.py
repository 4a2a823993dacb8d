from pathlib import Path

import pytest

from engram_store.audit import audit_folder
from engram_store.errors import EngramError
from engram_store.model.audit_settings import AuditSettings
from tests.support.notes import write_notes


def places(found):
    return [(Path(finding.path).name, finding.line) for finding in found]


def test_a_folder_without_an_index_has_no_shape_to_keep(folder):
    write_notes(folder, {"long.md": "line\n" * 500, "other.md": ""})
    assert audit_folder(folder, AuditSettings()).findings == []


def test_orphans_are_what_no_chain_of_links_reaches(findings):
    notes = {
        "INDEX.md": "[[a]], and `named.md`.",
        "a.md": "[[b]]",
        "b.md": "",
        "named.md": "",
        "README.md": "",
    }
    assert places(findings("orphan", notes | {"x.md": "[[y]] [[a]]", "y.md": "[[x]]"})) == [
        ("x.md", 1),
        ("y.md", 1),
    ]


def test_an_index_governs_only_its_own_folder(findings):
    assert places(findings("orphan", {"free.md": "", "memory/MEMORY.md": "", "memory/a.md": ""})) == [
        ("a.md", 1)
    ]


def test_each_kind_of_file_has_its_own_limit(findings):
    notes = {"index.md": "x\n" * 51, "fits.md": "x\n" * 100, "long.md": "x\n" * 101, "log.md": "x\n" * 500}
    notes |= {"a/MEMORY.md": "x\n" * 201, "b/MEMORY.md": ("x" * 9_000 + "\n") * 4, "c/MEMORY.md": "x\n" * 200}
    expected = [("MEMORY.md", 201), ("MEMORY.md", 3), ("index.md", 51), ("long.md", 101)]
    assert places(findings("too-long", notes)) == expected
    assert places(findings("too-long", notes, max_lines=200, exclude=("*/",))) == [("index.md", 51)]
    assert findings("too-long", notes, disable=("too-long",)) == []


def test_related_links_need_a_reason(findings):
    notes = {
        "index.md": "",
        "none.md": "# None\n",
        "empty.md": "# Empty\n## Related\n\n## Other\nwords",
        "some.md": "## See also:\n- [[a]]: has rates\n- [b](b.md)\n- [[c]]\n  for history\n## Next\n[[d]]",
    }
    assert places(findings("no-related", notes)) == [("empty.md", 2), ("none.md", 1), ("some.md", 3)]


def test_compiled_pages_are_not_held_to_the_shape(folder):
    page = "---\ngenerator: engram\n---\n" + "The orchard is pruned in March.\n" * 200
    write_notes(folder, {"index.md": page, "days/a.md": page})
    assert audit_folder(folder, AuditSettings()).findings == []


def test_an_unreadable_note_is_reported_and_the_rest_audited(folder):
    write_notes(folder, {"a.md": "[[gone]]", "b.md": "\x01\x02" * 50, "blank.md": ""})
    report = audit_folder(folder, AuditSettings())
    assert (len(report.findings), [skip.path for skip in report.skipped]) == (1, [str(folder / "b.md")])


def test_a_missing_folder_is_the_users_mistake(folder):
    with pytest.raises(EngramError, match="not a folder"):
        audit_folder(folder, AuditSettings())


@pytest.mark.parametrize(
    ("ending", "messages"),
    [
        ("**Related:** [[b]], which has the prices\n", []),
        ("Related:\n\n- [[b]]: has the prices\n\nMore on [[index]].\n", []),
        ("**See also**\n- [[b]]\n", ["The link to “b” gives no reason"]),
        ("## Related\n- [[b]]: see also\n", ["The link to “b” gives no reason"]),
        ("---\nrelated: b\n---\n", ["No Related section"]),
    ],
)
def test_a_label_opens_a_related_section_and_a_pointer_is_no_reason(findings, ending, messages):
    found = findings("no-related", {"index.md": "[[a]] [[b]]", "a.md": ending})
    assert [each.message for each in found] == messages
