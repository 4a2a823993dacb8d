"""Answer a question that was picked in the palette: why, how an error was fixed, or a search."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from engram_store.errors import EngramError, NotFoundError
from engram_store.model.commits import Commit
from engram_store.model.records import Document, Event
from engram_store.queries.actions import event_ref
from engram_store.queries.attribution import Attribution
from engram_store.queries.files import ProjectFile
from engram_store.queries.questions.fix import Occurrence
from engram_store.queries.questions.why import CodeOrigin, ExplainCode, Explanation, origin_of
from engram_tui.screens.fixes import FixDialog, failure_ref
from engram_tui.screens.reader.why import WhyDialog, commit_name
from engram_tui.screens.sessions import SessionsView
from engram_tui.screens.shell import Shell
from engram_tui.ui.navigation import OpenDocument, OpenFile


class Answers:
    def __init__(self, app: App[Any], shell: Shell) -> None:
        self._app, self._shell, self._memory = app, shell, shell.memory

    async def search(self, text: str) -> None:
        await self._shell.action_tab("sessions")
        if isinstance(view := self._shell.view, SessionsView):
            await view.search_within()
            view.box.value = text
            view.box.action_end()

    def show_fix(self, fix: Occurrence) -> None:
        def read(agreed: bool | None) -> None:
            if agreed:
                self._shell.post_message(OpenDocument(fix.session, failure_ref(fix)))

        self._app.push_screen(FixDialog(fix), read)

    def why_committed(self, session: Document, commit: Commit) -> None:
        attribution = Attribution(session, "hash", commit.ref)
        show = partial(self._show_origin, about=commit_name(commit.hash, commit.subject))
        self._shell.load(partial(origin_of, self._memory.browse(), attribution), show, "why")

    def why(self, target: str, file: ProjectFile | None = None) -> None:
        """About FILE:LINE or a hash. Where a stored file's line cannot be traced, its history opens."""

        def show(answer: Explanation | EngramError) -> None:
            if isinstance(answer, Explanation):
                commit = commit_name(answer.commit.hash, answer.commit.subject) if answer.commit else ""
                self._show_origin(answer.hits[0], target if answer.line else commit)
            elif file:
                self._shell.warn(f"{answer} Here is the file's history.")
                self._shell.post_message(OpenFile(file.path, file.project_id))
            else:
                self._shell.warn(str(answer))

        self._shell.load(partial(self._trace, target, file), show, "why")

    def _trace(self, target: str, file: ProjectFile | None) -> Explanation | EngramError:
        project_id = file.project_id if file else self._shell.project_id
        projects = [each for each in self._memory.library.projects() if each.id == project_id]
        roots = [root for project in projects for root in project.roots]
        if file:
            here = self._memory.library.project_at(Path.cwd())
            roots = [str(Path.cwd()), *roots] if here in projects else roots
        roots = [root for root in roots if os.access(Path(root, file.path if file else ""), os.R_OK)]
        if file and not roots:
            return NotFoundError(f"{file.path} is not on this machine, so its lines cannot be traced.")
        try:
            answer = ExplainCode(target, roots[0] if roots else "", 1).run(self._memory.browse())
        except EngramError as error:
            return error
        return answer if answer.hits else NotFoundError(f"No stored session is behind {target}.")

    def _show_origin(self, origin: CodeOrigin, about: str) -> None:
        def read(event: Event | None) -> None:
            if event:
                session = origin.attribution.session
                self._shell.post_message(OpenDocument(session, event_ref(session, event)))

        if self._shell.is_active:
            self._app.push_screen(WhyDialog(origin, about), read)
