"""engram audit, engram shelf"""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

from engram_store.audit import AuditFinding, AuditReport, audit_folder
from engram_store.audit.shelf import start_shelf
from engram_store.git.repository import repository_at
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import is_catch_all
from engram_store.model.settings import load_settings
from engram_tui.cli.options import Json, Limit
from engram_tui.cli.output import emit, say, style, table, warn

app = typer.Typer()
shelf = typer.Typer(help="Keep a project's memory as themed Markdown files under an index.")
app.add_typer(shelf, name="shelf")

_COMMUNITIES_SHOWN = 10
_MEMBERS_SHOWN = 4

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of notes.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is anything to mend.")]


@app.command()
def audit(folder: Folder, strict: Strict = False, limit: Limit = 0, json: Json = False) -> None:
    """Check a folder of notes for repeated facts, broken links and drift."""
    report = _audit(folder)
    shown = replace(report, findings=report.findings[: limit or None])
    if json:
        emit(**asdict(shown))
    else:
        _print_findings(shown)
        _print_structure(report)
        _print_totals(report)
    if strict and not all(finding.is_information for finding in report.findings):
        raise typer.Exit(1)


@shelf.command("init")
def init_shelf(folder: Folder, json: Json = False) -> None:
    """Write an index with its rules and a first themed file, and pin the index."""
    with Memory() as memory:
        started = start_shelf(folder, memory.settings.audit)
        pin = memory.pins.add_file(started.index, _project_folder(started.index.parent))
        project = memory.pins.project_name(pin)
    if json:
        emit(index=str(started.index), created=[str(path) for path in started.created], pin=pin.key)
        return
    for path in started.created:
        say(f"Wrote {path}")
    say(f"{started.index} is pinned for {project}.")


def _project_folder(shelf: Path) -> Path:
    """A folder of the shelf's project. Outside a repository, that is the folder it was started from."""
    here = Path.cwd()
    is_below = shelf.is_relative_to(here) and not is_catch_all(here.as_posix())
    return here if is_below and not repository_at(shelf) else shelf


def _audit(folder: Path) -> AuditReport:
    home = Home.locate()
    settings = load_settings(home.config).audit
    if not home.archive.exists():  # to open the memory would create it
        return audit_folder(folder, settings)
    with Memory(home) as memory:
        return memory.audit.run(folder, settings)


def _print_findings(report: AuditReport) -> None:
    for rule, findings in groupby(report.findings, lambda finding: finding.rule):
        say(style(rule, "bold"))
        for finding in findings:
            _print_finding(finding)
        say()


def _print_finding(finding: AuditFinding) -> None:
    confidence = f" (confidence {finding.confidence:.2f})" if finding.confidence < 1 else ""
    say(style(f"  {_short_path(finding.path)}:{finding.line}", "cyan"), f"{finding.message}{confidence}")
    say(style("    │", "dim"), finding.evidence)
    if finding.other:
        say(style(f"  {_short_path(finding.other)}:{finding.other_line}", "cyan"))
    if finding.other_evidence:
        say(style("    │", "dim"), finding.other_evidence)
    say(style(f"    → {finding.fix}", "green"))


def _print_structure(report: AuditReport) -> None:
    if report.communities:
        say(style("Communities", "bold"))
        table(
            [
                (len(each.paths), each.name, _members(each.paths))
                for each in report.communities[:_COMMUNITIES_SHOWN]
            ]
        )
        say()
    if report.hubs:
        say(style("Hubs", "bold"))
        table([(hub.links_in, "in", hub.links_out, "out", _short_path(hub.path)) for hub in report.hubs])
        say()


def _print_totals(report: AuditReport) -> None:
    for skip in report.skipped:
        warn(f"Skipped {_short_path(skip.path)}: {skip.reason}")
    counts = Counter(finding.rule for finding in report.findings)
    found = ", ".join(f"{count:,} {rule}" for rule, count in counts.items()) or "nothing to mend"
    dismissed = f"; {len(report.dismissed):,} dismissed" if report.dismissed else ""
    say(f"{counted(report.notes, 'Markdown file')}: {found}{dismissed}.")


def _members(paths: tuple[str, ...]) -> str:
    names = ", ".join(Path(path).name for path in paths[:_MEMBERS_SHOWN])
    return f"{names}, …" if len(paths) > _MEMBERS_SHOWN else names


def _short_path(path: str) -> str:
    """From the working folder where that is shorter, so that a terminal can still open it."""
    here = Path.cwd()
    return str(Path(path).relative_to(here)) if Path(path).is_relative_to(here) else path
