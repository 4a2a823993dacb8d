import pytest

from tests.support.notes import write_notes

FILES = {
    "guide/Install steps.md": "---\naliases: [Setup]\n---\n# Install\n"
    "## Q&A: `pip`\nA fact ^key\n<a id='old'></a>",
    "guide/logo.png": "",
    "user_role.md": "---\nname: user-role\n---\n",
    ".github/ci.yml": "",
    ".gitignore": "private/",
    "private/Diary.md": "",
}


@pytest.mark.parametrize(
    "link",
    [
        "[[install steps#Q&A pip]] [[Install steps#^key]] [[Install steps#Install#Q&A pip]]",
        "[a](guide/Install%20steps.md#qa-pip) [a](</guide/Install steps.md#old>) [a](#top)",
        "![[logo.png|100]] ![a](guide/logo.png?raw=1)",
        "[a](guide) [a](.github/ci.yml) [a](.github/ci.yml:3) [[Diary]] [[user-role]]",
        "[a](https://example.org/x.md) [a](mailto:a@example.org) [a](../../issues) [a](/blog/post)",
        "[a]({{page}}) `[[ -f x ]]`",
    ],
)
def test_sound_links(findings, link):
    assert findings("broken-link", FILES | {"a.md": link}) == []


@pytest.mark.parametrize(
    ("link", "fix"),
    [
        ("[[Instal steps]]", "[[Install steps]]"),
        ("[[Setup]]", "[[Install steps|Setup]]"),
        ("[[Install steps#Instal]]", "#Install"),
        ("[a](guide/Install%20steps.md#qa-pipx)", "#qa-pip?"),
        ("[a](logo.png)", "guide/logo.png"),
        ("[a](#nowhere)", "Add the heading"),
        ("[a](/gone.md)", "Create the file"),
        ("[a](nul%00.md)", "Create the file"),
    ],
)
def test_a_broken_link_has_its_line_and_a_fix(findings, link, fix):
    [found] = findings("broken-link", FILES | {"a.md": f"# A\n\nSee {link}.\n"})
    assert (found.line, found.evidence) == (3, f"See {link}.")
    assert fix in found.fix


def test_part_of_a_vault_may_link_to_the_rest(findings, tmp_path):
    write_notes(tmp_path, {".obsidian/app.json": "", "people/Ada.md": ""})
    assert findings("broken-link", {"a.md": "[[Ada]] [b](b.md) [a](people/Ada.md)", "sub/b.md": ""}) == []


def test_a_fingerprint_outlasts_other_edits(findings):
    [before] = findings("broken-link", {"a.md": "[[gone]]"})
    after, other = findings("broken-link", {"a.md": "New words.\n\nSee [[gone]] and [[lost]]."})
    assert before.fingerprint == after.fingerprint != other.fingerprint


def test_each_kind_of_miss_gets_its_own_advice(findings):
    notes = {"a.md": "[[Cafe]]\n\n[[Café#^gone]]\n\n[call](tel:123)\n", "Café.md": "# Café\n"}
    assert [each.fix for each in findings("broken-link", notes)] == [
        "Did you mean [[Café]]?",
        "End a paragraph there with ^gone.",
    ]
