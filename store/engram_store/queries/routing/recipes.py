"""What got past an error, and which command did a job."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from engram_store.derive.command_lines import working_programs
from engram_store.model.commands import CommandRun
from engram_store.model.commits import Commit
from engram_store.model.labels import counted, day
from engram_store.model.records import Action, Document, Event
from engram_store.queries.actions import event_ref, events_named
from engram_store.queries.questions.commands import ListCommands, visible_runs
from engram_store.queries.questions.fix import FindFix, Occurrence, command_text
from engram_store.queries.routing.draft import AnswerDraft, Routed, code, quote, scope_phrase, title
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.routing.subject import Subject, short_stems
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.results import RecallHit
from engram_store.text.plain import word_set

_WORDS_FOR_ERROR = word_set(
    "bug crash error errors exception failure issue message problem time warning last"
)
_WORDS_FOR_RUNNING = word_set("execute executed ran run running type typed use used")
_MESSAGE = re.compile(r"""<<.*|"[^"]*\s[^"]*(?:"|\Z)|'[^']*\s[^']*(?:'|\Z)""", re.DOTALL)
_FILE_ARGUMENT = re.compile(r"(?<= )\S+\.[A-Za-z]\w*(?!\S)")
_CANDIDATES = 30
_HALF = 0.5  # of the subject's words
_HABIT = 3  # runs, from which a command needs no explaining
_BEST_HITS = 4
_MOST_STEPS = 3
_MOST_COMMANDS = 2
_MOST_USED = 8


def past_fix(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    """Many errors share a word such as "timeout", so only the sessions that recall points at count."""
    words = tuple(word for word in request.subject if word.lower() not in _WORDS_FOR_ERROR)
    if not words or not (hits := _best_hits(request, memory)):
        return None
    span = re.search(".*?".join(map(re.escape, words)), request.text, re.DOTALL)
    sessions = {hit.document for hit in hits}
    for text in dict.fromkeys((span[0] if span else request.text, request.text, *_errors_named(words, hits))):
        for each in FindFix(text).run(memory).hits:
            if each.success and each.steps and each.session in sessions:
                return _steps_past(each, each.success, memory)
    return _commit_after(hits[0], Subject(replace(request, subject=words), memory), memory)


def _errors_named(words: tuple[str, ...], hits: list[RecallHit]) -> Iterator[str]:
    """The lines of output that a question names loosely: in another order, or among words of its own."""
    wanted = short_stems(" ".join(words))
    lines = (
        line for hit in hits if hit.passage.kind == "command" for line in hit.passage.text.splitlines()[1:]
    )
    return islice(
        (line for line in lines if len(wanted & short_stems(line)) > max(1, _HALF * len(wanted))), 2
    )


def _commit_after(report: RecallHit, subject: Subject, memory: ScopedMemory) -> Routed | None:
    """For a fault that the person reported, and that no command failed with."""
    if report.passage.kind != "prompt":
        return None
    draft = AnswerDraft(memory, "the commits of that session")
    for session, commit in memory.fact_rows(Commit, since=report.passage.at, documents=[report.document]):
        [message] = memory.library.passages_by_id([commit.passage])
        if commit.subject and not commit.amended and subject.covers(message.text, _HALF):
            when = f"It was reported in {title(session)}, and on {day(commit.at)} this commit followed:"
            draft.add(when, quote(commit.subject, 120), draft.cite(session, message))
            return draft.done(is_whole=False)
    return None


def _steps_past(hit: Occurrence, success: Event, memory: ScopedMemory) -> Routed:
    draft, session = AnswerDraft(memory, "the error's history"), hit.session
    draft.add(f"On {day(hit.failure.at)}, in {title(session)}:")
    draft.add("- Failed with", code(hit.lines[0], 130), draft.cite_ref(event_ref(session, hit.failure)))
    steps = {_step(session, step): step for step in hit.steps}
    for text, step in list(steps.items())[-_MOST_STEPS:]:
        draft.add("-", text, draft.cite_ref(event_ref(session, step)))
    after = f"after {counted(len(hit.steps), 'step')} in all" if len(steps) > _MOST_STEPS else ""
    draft.add(
        "- Then",
        _command(session, success, 70),
        "passed",
        after,
        draft.cite_ref(event_ref(session, success)),
    )
    return draft.done(is_whole=False)


def _step(session: Document, step: Event) -> str:
    action = step.action or Action()
    if action.kind == "edit":
        return f"Edited {code(session.path_in_project(action.target))}"
    return f"Ran {_command(session, step, 140)}"


def _command(session: Document, event: Event, limit: int) -> str:
    return code(command_text(session, event.action or Action()), limit)


def command(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    words = [word for word in request.subject if word.lower() not in _WORDS_FOR_RUNNING]
    if request.period and not words:
        return None
    beginnings = [_beginning(word) for word in words]
    known = [
        each
        for each in ListCommands(" ".join(beginnings), limit=_CANDIDATES).run(memory)
        if request.admits(each.session)
        and working_programs(each.last.command)
        and all(word in _without_messages(each.last.command).lower() for word in beginnings)
    ]
    # A command that has the words only in a file's name, such as a formatter's, does some other job.
    for_the_job = [each for each in known if _has_outside_file_names(each.last.command, beginnings)]
    known = (for_the_job or known)[: _MOST_COMMANDS if words else _MOST_USED]
    if not known:
        return _command_of_a_turn(request, memory, " ".join(words)) if words else None
    draft = AnswerDraft(memory, "the commands that were run")
    draft.add(f"The commands{' with those words' if words else ''} run most{scope_phrase(request, memory)}:")
    for each in known:
        failed = ", and it failed" if each.last.outcome == "failed" else ""
        runs = f"({counted(each.runs, 'run')}, the last on {day(each.last.at)}{failed})"
        draft.add("-", code(each.last.command), runs, draft.cite_ref(each.ref))
    return draft.done(is_whole=known[0].runs >= _HABIT or not words)


def _beginning(word: str) -> str:
    """What "tests" and "linter" have in common with `go test` and `make lint`."""
    return re.sub(r"(?<=[a-z]{4})(?:er|ing|s)\Z", "", word.lower())


def _without_messages(command: str) -> str:
    """A commit's message or a script can hold any word."""
    return _MESSAGE.sub("", command)


def _has_outside_file_names(command: str, words: list[str]) -> bool:
    rest = _FILE_ARGUMENT.sub("", _without_messages(command)).lower()
    return any(word in rest for word in words)


def _command_of_a_turn(request: HistoryRequest, memory: ScopedMemory, purpose: str) -> Routed | None:
    """A command seldom holds the words of its purpose, but the turn that ran it does."""
    wanted = short_stems(purpose)
    for hit in _best_hits(request, memory):
        runs = [run for run in _runs_in_turn(memory, hit) if "git commit" not in run.command]
        runs = list({run.key: run for run in runs}.values())
        shared = {run.key: len(wanted & short_stems(_without_messages(run.command))) for run in runs}
        was_asked_for = hit.passage.kind == "prompt" and wanted <= short_stems(hit.passage.text)
        if len(runs) > _MOST_COMMANDS or not was_asked_for:
            runs = [run for run in runs if shared[run.key] >= _HALF * len(wanted)]
        if runs:
            draft = AnswerDraft(memory, "the commands of that turn")
            session = hit.document
            best = sorted(runs, key=lambda run: (shared[run.key], run.at))[::-1][:_MOST_COMMANDS]
            draft.add(f"Run on {day(best[0].at)}, in {title(session)}:")
            for event in events_named(memory.library, session, [run.event for run in best]):
                draft.add("-", _command(session, event, 200), draft.cite_ref(event_ref(session, event)))
            return draft.done(is_whole=False)
    return None


def _runs_in_turn(memory: ScopedMemory, hit: RecallHit) -> Iterator[CommandRun]:
    """Those that did some work and succeeded."""
    prompts = sorted(each.at for each in memory.library.passages(hit.document) if each.kind == "prompt")
    turn = bisect_right(prompts, hit.passage.at)
    for _, run in visible_runs(memory, memory.fact_rows(CommandRun, documents=[hit.document])):
        if run.outcome == "ok" and bisect_right(prompts, run.at) == turn and working_programs(run.command):
            yield run


def _best_hits(request: HistoryRequest, memory: ScopedMemory) -> list[RecallHit]:
    recalled = memory.recall(request.topic, _BEST_HITS)
    hits = [hit for hit in recalled.hits if hit.document.kind == "session" and request.admits(hit.document)]
    return hits if recalled.certainty != "absent" else []
