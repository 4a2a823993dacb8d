"""Upkeep from within the app: read a folder of notes, merge projects, compile the wiki."""

from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from engram_store.errors import EngramError
from engram_store.ingest.note_folders import NoteFolder, unread_note_folders
from engram_store.library.wiki_folders import wiki_folders
from engram_store.memory import Memory
from engram_store.model.exclusions import Exclusions
from engram_store.model.labels import counted
from engram_store.model.paths import is_unicode, typed_path
from engram_store.model.records import Project
from engram_tui.screens.checklist import Checklist
from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.view import ViewHost
from engram_tui.widgets.text import home_path


def found_notes(memory: Memory) -> list[NoteFolder]:
    """Those that are not read yet. A wiki that engram compiled is not offered back to it."""
    exclude = memory.settings.exclude
    roots = [(project.name, root) for project in memory.library.projects() for root in project.roots]
    read = [*memory.ingest.sources(), *(Path(wiki.path) for wiki in wiki_folders(memory.home))]
    return unread_note_folders(roots, read, Exclusions.of(exclude.projects, exclude.paths))


class Chores:
    def __init__(self, app: App[Any], shell: ViewHost) -> None:
        self._app, self._shell, self._memory = app, shell, shell.memory

    def add_notes(self) -> None:
        question = "The folder's path. Its notes are read now, and again as they change."
        prompt = Prompt("Add a folder of notes", question)
        self._app.push_screen(prompt, lambda name: self._read([typed_path(name)] if name else []))

    def offer_notes(self, folders: list[NoteFolder]) -> None:
        if not folders:
            self._shell.tell("No unread notes were found in Obsidian's vaults or the projects' docs.")
            return
        choices = {
            each.path: (home_path(each.path), f"{each.origin} · {counted(each.notes, 'note')}")
            for each in folders
        }
        question = "None of these has been opened. Those that you tick are read now, and as they change."
        self._app.push_screen(Checklist("Read your notes too?", question, "read", choices), self._read)

    def find_notes(self) -> None:
        self._shell.load(partial(found_notes, self._memory), self.offer_notes, "find notes")

    def merge(self, into: Project, others: list[Project], ticked: bool) -> None:
        if not others:
            self._shell.tell("There is no other project.")
            return
        choices = {each: (home_path(each.roots[0]), counted(each.sessions, "session")) for each in others}
        question = f"The ticked projects become part of {into.name}, in {home_path(into.roots[0])}."
        checklist = Checklist("Merge projects", question, "merge", choices, ticked)
        self._app.push_screen(checklist, partial(self._merge, into))

    def compile_wiki(self) -> None:
        last = next((wiki.path for wiki in wiki_folders(self._memory.home)), Path.home() / "engram-wiki")
        prompt = Prompt("Compile the wiki", "The folder to write the Markdown pages in.", home_path(last))
        self._app.push_screen(prompt, self._compile)

    def _read(self, folders: list[Path] | None) -> None:
        def read(folders: list[Path]) -> str:
            if not all(map(is_unicode, folders)):
                raise EngramError("The folder's name is not UTF-8. Rename it.")
            report = self._memory.ingest.run(folders)
            said = [f"Read {counted(report.notes.added + report.notes.updated, 'note')}."]
            if report.skipped:
                said.append(f"Skipped {counted(len(report.skipped), 'file')}; `engram ingest` says why.")
            if report.switched_on:
                said.append(f"It holds sessions, so {' and '.join(report.switched_on)} turned on.")
            return " ".join(said)

        if folders:
            self._shell.tell("Reading the notes…")
            self._shell.load(partial(read, folders), self._done, f"read {folders}")

    def _merge(self, into: Project, projects: list[Project] | None) -> None:
        def merge(projects: list[Project]) -> Project:
            self._memory.upkeep.projects.merge_all(projects, into)
            return next(each for each in self._memory.library.projects() if into.roots[0] in each.roots)

        def show(merged: Project) -> None:
            if (shown := self._shell.project) and shown.roots[0] in merged.roots:
                self._shell.choose_project(merged)
            self._done(f"{merged.name} now has {counted(merged.sessions, 'session')}.")

        if projects:
            self._shell.load(partial(merge, projects), show, f"merge {into.id}")

    def _compile(self, name: str | None) -> None:
        def compile_in(folder: Path) -> str:
            wiki = self._memory.wiki_compiler.compile(folder, None, None)
            contents = f"{counted(wiki.days, 'day')} and {counted(wiki.concepts, 'concept')}"
            return f"Compiled {contents}. Start at {home_path(wiki.index)}"

        if name:
            self._shell.tell("Compiling the wiki…")
            self._shell.load(partial(compile_in, typed_path(name)), self._done, f"compile {name}")

    def _done(self, message: str) -> None:
        self._shell.tell(message)
        self._shell.action_reload()
