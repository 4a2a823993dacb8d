"""What the palette offers for a text."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from threading import Lock
from typing import Any

from textual.app import App

from engram_store.memory import Memory
from engram_store.model.commits import Commit
from engram_store.model.labels import counted
from engram_store.model.records import Document, Project
from engram_store.model.refs import Ref
from engram_store.queries.cloud import EntityStats
from engram_store.queries.files import ProjectFile
from engram_store.queries.lookalikes import lookalikes
from engram_store.queries.names import Named, NameList, Target, best_names, stored_names
from engram_store.queries.questions.why import FILE_AND_LINE
from engram_tui.screens.chores import Chores
from engram_tui.screens.fixes import earlier_fixes, fix_summary
from engram_tui.screens.palette.answers import Answers
from engram_tui.screens.palette.offer import PaletteRow
from engram_tui.screens.shell import Shell
from engram_tui.ui import navigation as go
from engram_tui.ui.keys import key_label
from engram_tui.widgets.text import short_date

_MOVEMENT = ("List", "Heatmap", "Cloud", "Search")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_OF_EACH_KIND, _OF_ONE_KIND = 6, 200
_LONGEST_NAME = 200
_reading_names = Lock()


@lru_cache(1)
def _names_at(memory: Memory, state: str) -> dict[str, NameList[Target]]:
    return stored_names(memory.browse())


class Finder:
    """Made before the palette opens, to see the keys that work there. `offers` runs off the UI thread."""

    def __init__(self, app: App[Any], shell: Shell) -> None:
        self._app, self._shell, self._memory = app, shell, shell.memory
        self._answers = Answers(app, shell)
        self._keys = list(self._active_keys())
        self._stored: dict[str, NameList[Target]] = {}

    def stored(self) -> dict[str, NameList[Target]]:
        """Read once while the palette is open, and kept for the next time until memory changes."""
        with _reading_names:
            self._stored = self._stored or _names_at(self._memory, self._memory.state)
        return self._stored

    def offers(self, typed: str) -> list[PaletteRow]:
        if not (text := typed.strip()):
            return self._actions
        fixes = [
            PaletteRow("fix", fix_summary(each), _where(each.session), partial(self._answers.show_fix, each))
            for each in earlier_fixes(self._memory, text)
        ]
        named = [*self._questions(text), *self._named(text)] if len(text) <= _LONGEST_NAME else []
        search = PaletteRow("search", text, "in all text", partial(self._answers.search, text))
        return [*fixes, *named, search]

    def _named(self, text: str) -> list[PaletteRow]:
        """`commit: retry` keeps to one kind, and lists more of it."""
        kind, colon, rest = text.partition(":")
        lists: list[NameList[Any]] = [self._action_names, *self.stored().values(), self._theme_names]
        limit = _OF_EACH_KIND
        if colon and kind in self.stored():
            lists, text, limit = [self.stored()[kind]], rest, _OF_ONE_KIND
        return list(map(self._offer, best_names(lists, text, limit, self._shell.project_id)))

    def _questions(self, text: str) -> Iterator[PaletteRow]:
        if _HASH.fullmatch(text.lower()):
            yield PaletteRow("why", f"Why was {text} committed?", "", partial(self._answers.why, text))
        elif " " not in text and (place := FILE_AND_LINE.fullmatch(text)):
            name, number = place[1].removeprefix("./"), place[2]
            files = self.stored()["file"].holding(name, _OF_EACH_KIND, self._shell.project_id)
            for _, each in files:
                if isinstance(file := each.target, ProjectFile):
                    target = f"{file.path}:{number}"
                    run = partial(self._answers.why, target, file)
                    yield PaletteRow("why", f"Why is {target} there?", self._project_name(file), run, target)
            if not files:
                yield PaletteRow("why", f"Why is {text} there?", "", partial(self._answers.why, text), text)

    def _offer(self, name: Named[Target | PaletteRow]) -> PaletteRow:
        def opening(request: Callable[..., go.Go], *arguments: object) -> Callable[[], object]:
            return lambda: self._shell.post_message(request(*arguments))  # made on the UI thread

        match name.target:
            case PaletteRow() as action:
                return action
            case ProjectFile(project_id, path) as file:
                return PaletteRow(
                    "file", path, self._project_name(file), opening(go.OpenFile, path, project_id)
                )
            case Document() as document:
                run = opening(go.OpenDocument, document)
                return PaletteRow(document.kind, name.text, _where(document), run, document.path)
            case EntityStats() as entity:
                detail = counted(entity.mentions, "mention")
                return PaletteRow(
                    "entity", entity.name, detail, opening(go.OpenEntity, entity.key, entity.name)
                )
            case session, row:
                detail = _where(session, row.at)
                if isinstance(row, Commit):
                    explain = partial(self._answers.why_committed, session, row)
                    return PaletteRow("commit", name.text, detail, explain, row.hash)
                run = opening(go.OpenDocument, session, str(Ref(session.id, row.event, 0, 1)))
                failed = "✗ " if row.outcome == "failed" else ""
                return PaletteRow("command", name.text, failed + detail, run, row.command)
        raise TypeError(name.target)

    @cached_property
    def _projects(self) -> dict[str, Project]:
        return {each.id: each for each in self._memory.library.projects()}

    def _project_name(self, file: ProjectFile) -> str:
        project = self._projects.get(file.project_id)
        return project.name if project else ""

    @cached_property
    def _action_names(self) -> NameList[PaletteRow]:
        return NameList(Named(each.text, each, short=each.copied) for each in self._actions)

    @cached_property
    def _theme_names(self) -> NameList[PaletteRow]:
        rows = (
            PaletteRow("do", f"Use the theme {name}", "", partial(setattr, self._app, "theme", name), name)
            for name in self._app.available_themes
        )
        return NameList(Named(each.text, each, short=each.copied) for each in rows)

    @cached_property
    def _actions(self) -> list[PaletteRow]:
        shell, chores = self._shell, Chores(self._app, self._shell)
        merges = [
            PaletteRow(
                "do",
                f"Merge the {len(others) + 1} projects called {into.short_name}",
                "they look like one",
                partial(chores.merge, into, others, ticked=True),
            )
            for into, *others in lookalikes(self._memory.library)
        ]
        if shown := shell.project:
            others = [each for each in self._projects.values() if each.id != shown.id]
            merge = partial(chores.merge, shown, others, ticked=False)
            merges.append(PaletteRow("do", f"Merge other projects into {shown.name}", "", merge))
        projects = [
            PaletteRow(
                "do", f"Show the project {each.name}", "", partial(shell.choose_project, each), each.name
            )
            for each in self._projects.values()
        ]
        return [
            PaletteRow("do", "Add a folder of notes", "", chores.add_notes),
            PaletteRow("do", "Find notes in Obsidian's vaults and projects' docs", "", chores.find_notes),
            *merges,
            PaletteRow("do", "Compile the wiki", "", chores.compile_wiki),
            PaletteRow("do", "Change the theme", "", self._app.action_change_theme),
            *self._keys,
            *projects,
        ]

    def _active_keys(self) -> Iterator[PaletteRow]:
        seen = {"app_command_palette"}
        for node, binding, enabled, _ in self._shell.active_bindings.values():
            group = binding.group.description if binding.group else None
            if enabled and binding.id and binding.id not in seen and group not in (None, *_MOVEMENT):
                seen.add(binding.id)
                run = partial(self._app.run_action, binding.action, node)
                yield PaletteRow("do", binding.tooltip, key_label(binding.key), run)


def _where(document: Document, at: float = 0) -> str:
    return " · ".join(filter(None, (document.project_short_name, short_date(at or document.ended))))
