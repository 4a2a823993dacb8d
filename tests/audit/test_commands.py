import json

from engram_store.home import Home
from engram_tui.cli import run
from tests.support.notes import write_notes


def test_an_audit_needs_no_home_and_makes_none(folder, capsys):
    write_notes(folder, {"a.md": "See [[gone]].\x1b[31m"})
    assert run(["audit", str(folder)]) == 0
    printed = capsys.readouterr().out
    assert "a.md:1 “gone” does not exist" in printed
    assert "\x1b" not in printed
    assert not Home.locate().data.exists()


def test_json_and_limit(folder, capsys):
    write_notes(folder, {"a.md": "[[one]] [[two]]"})
    run(["audit", str(folder), "--json", "--limit", "1"])
    [finding] = json.loads(capsys.readouterr().out)["findings"]
    assert finding.items() >= {"rule": "broken-link", "path": str(folder / "a.md"), "other": None}.items()


def test_strict_fails_on_faults_and_not_on_information(folder):
    write_notes(folder, {"a.md": "Pears ripen in autumn.", "b.md": "Tyres wear out quickly."})
    assert run(["audit", str(folder), "--strict"]) == 0
    write_notes(folder, {"c.md": "[[gone]]"})
    assert run(["audit", str(folder), "--strict"]) == 1
    assert run(["config", "set", "audit.disable", '["broken-link"]']) == 0
    assert run(["audit", str(folder), "--strict"]) == 0


def test_a_new_shelf_passes_its_own_audit(folder, capsys):
    assert run(["shelf", "init", str(folder)]) == 0
    assert run(["audit", str(folder)]) == 0
    assert "2 Markdown files: nothing to mend." in capsys.readouterr().out


def test_a_shelf_overwrites_nothing(folder):
    write_notes(folder, {"project.md": "Mine."})
    run(["shelf", "init", str(folder)])
    write_notes(folder, {"index.md": "Also mine."})
    assert run(["shelf", "init", str(folder)]) == 0
    assert [path.read_text("utf-8") for path in sorted(folder.iterdir())] == ["Also mine.", "Mine."]


def test_a_file_in_the_shelfs_place_is_explained(folder, capsys):
    assert run(["shelf", "init", str(write_notes(folder, {"taken": ""}) / "taken")]) == 1
    assert "Cannot start a shelf" in capsys.readouterr().err
