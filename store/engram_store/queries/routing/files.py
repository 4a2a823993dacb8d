"""The files that were edited most, in all, in a period or for a subject."""

from collections import Counter

from engram_store.model.labels import counted, day
from engram_store.queries.files import ProjectFile
from engram_store.queries.routing.draft import (
    AnswerDraft,
    Routed,
    code,
    empty_answer,
    quote,
    scope_phrase,
    title,
)
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject
from engram_store.queries.routing.work import days_of_work
from engram_store.queries.scoped import ScopedMemory

_MOST_FILES = 8


def edited_files(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    where = scope_phrase(request, memory)
    if request.subject:
        editing = [each for each in Subject(request, memory).substantial if each.session.edits]
        if not editing:
            return None
        session = max(editing, key=lambda each: each.weight).session
        memory = memory.narrowed(document=session)
        where = f" in {title(session)}"
    edits: Counter[ProjectFile] = Counter()
    for part in days_of_work(request, memory):
        edits.update(
            {ProjectFile(part.session.project_id, path): count for path, count in part.files.items()}
        )
    if not edits:
        return None if request.subject else empty_answer(f"No file was edited{where}.")
    draft = AnswerDraft(memory, "the file's history")
    top = edits.most_common(_MOST_FILES)
    names = {each.id: each.name for each in memory.library.projects()}
    is_mixed = len({file.project_id for file, _ in top}) > 1
    draft.add(f"{counted(len(edits), 'file')} edited{where}, the most edited first:")
    for file, count in top:
        project = f"in {quote(names.get(file.project_id, ''), 60)}" if is_mixed and file.project_id else ""
        draft.add(
            "-",
            f"{code(file.path)} {project}".strip() + ":",
            counted(count, "edit"),
            _last_edit(draft, request, memory, file),
        )
    return draft.done(is_whole=not request.subject)


def _last_edit(draft: AnswerDraft, request: HistoryRequest, memory: ScopedMemory, file: ProjectFile) -> str:
    for work in memory.files.history(file):
        own = [
            id_ for id_, at in zip(work.passages, work.times, strict=True) if request.admits(work.session, at)
        ]
        for passage in memory.library.passages_by_id(own[-1:]):
            return f"(the last on {day(passage.at)}) {draft.cite(work.session, passage)}"
    return ""
