"""The tools that add to memory. What they write is the agent's, and is never shown to an agent unasked."""

from typing import Annotated, Literal

from engram_store.errors import EngramError
from engram_store.git.repository import repository_at
from engram_store.memory import Memory
from engram_store.model.decisions import Counterfactual, Decision, Draft
from engram_store.model.labels import counted
from engram_store.model.records import Project
from engram_tui.agents.capture import session_file
from engram_tui.agents.tools import McpTool, about, working_folder

_WAIT_SECONDS = 30

ForProject = Annotated[str | None, about("A project's name or path. Leave out for the current one.", 1000)]
DecisionIds = Annotated[list[str] | None, about("Ids of earlier decisions, from engram_context.", 20)]


def ingest_code_session(
    memory: Memory,
    path: Annotated[str, about("A transcript, such as ~/.claude/projects/<folder>/<id>.jsonl.", 4096)],
) -> str:
    """Read one session's transcript into memory now. It must lie under a known session folder.

    Call this when the user asks to remember a session, or when a recent one is not found yet.
    """
    if not memory.settings.sessions.ingest:
        raise EngramError("The user has not allowed engram to read sessions (sessions.ingest). Tell them so.")
    report = memory.ingest.refresh([session_file(memory, path)], timeout=_WAIT_SECONDS)
    tally = report.sessions
    if not (tally.added or tally.updated or tally.unchanged):
        return "Nothing was stored: the session is empty, or the user has excluded it."
    return (
        f"Sessions: {tally.added} added, {tally.updated} updated, {tally.unchanged} unchanged. "
        f"{counted(report.redactions, 'secret')} removed, {counted(len(report.skipped), 'line')} skipped."
    )


def record_decision(
    memory: Memory,
    chosen: Annotated[str, about("What was decided, as one sentence that stands alone.", 2000)],
    reason: Annotated[str, about("Why.", 2000)] = "",
    rejected: Annotated[
        list[str] | None, about('Options turned down, each as "option: why not".', 20)
    ] = None,
    subject: Annotated[str, about('What it is about, such as "job queue".', 200)] = "",
    project: ForProject = None,
    supersedes: DecisionIds = None,
    caused_by: DecisionIds = None,
) -> str:
    """Record a decision with its reason and the options turned down. It is labelled as the agent's.

    Call this when a choice of library, design or convention is settled and a later session would need the
    reason. Not for routine steps.
    """
    owner = _project(memory, project)
    replaced = _decisions(memory, supersedes)
    draft = Draft(
        chosen=chosen,
        rejected=tuple(
            Counterfactual(option, concern)
            for option, _, concern in (each.partition(": ") for each in rejected or ())
        ),
        reason=reason,
        subject=subject,
        stated_by="agent",
        project_id=owner.id if owner else "",
        supersedes=tuple(each.id for each in replaced if not each.is_the_persons),
        caused_by=tuple(each.id for each in _decisions(memory, caused_by)),
    )
    [decision] = memory.decisions.editor.add(draft)
    kept = (
        f" {each.id} is the user's own, and stands until they change it."
        for each in replaced
        if each.is_the_persons
    )
    return f"Recorded as the agent's decision {decision.id}{_in(owner)} ({decision.status}).{''.join(kept)}"


def report_outcome(
    memory: Memory,
    decision_id: Annotated[str, about("From engram_context, record_decision or the brief.", 100)],
    outcome: Annotated[str, about("What came of it. Leave out to say only that it was used.", 2000)] = "",
    kind: Literal["reported", "committed", "tests passed", "tests failed", "reverted"] = "reported",
) -> str:
    """Say what came of a past decision, and mark it as used so that it keeps its weight.

    Call this when you have acted on a decision from memory, or seen it succeed, fail or be reverted.
    """
    decision = memory.decisions.get(decision_id, memory.scope())
    text = outcome or ("" if kind == "reported" else kind)
    memory.decisions.editor.report(decision, text, "agent", kind)
    return f"Noted on decision {decision.id}, as the agent's report."


def save_note(
    memory: Memory,
    text: Annotated[str, about("The note, in Markdown. It should make sense without this session.", 20_000)],
    title: Annotated[str, about("Its theme. Saving under the same title again replaces the text.", 200)] = "",
    project: ForProject = None,
) -> str:
    """Save a note that later searches will find. It is labelled as the agent's, and is not a pin.

    Call this for a lasting fact that took work to learn, such as a cause, a constraint or a procedure.
    """
    owner = _project(memory, project)
    repository = repository_at(working_folder())  # a repository without a session is not a project yet
    root = owner.roots[0] if owner else repository.root if repository else ""
    return f"Saved as the agent's note {memory.saved_notes.save(title, text, root)}{_in(owner)}."


def _decisions(memory: Memory, names: list[str] | None) -> list[Decision]:
    return [memory.decisions.get(name, memory.scope()) for name in names or ()]


def _project(memory: Memory, name: str | None) -> Project | None:
    """The project that a record is for. An excluded one is refused."""
    scope, folder = memory.scope(), working_folder()
    project = memory.library.project(name) if name else memory.library.project_at(folder)
    if scope.hides_project(project.id) if project else scope.hides_path(str(folder)):
        raise EngramError("Nothing was stored: the user has excluded this project from engram.")
    return project


def _in(project: Project | None) -> str:
    return f" in {project.name}" if project else ""


TOOLS = [
    McpTool(each, writes=True, waits_for_ingest=True)
    for each in (ingest_code_session, record_decision, report_outcome, save_note)
]
