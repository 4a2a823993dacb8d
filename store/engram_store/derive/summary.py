"""Title and summarise a session with no model: what was asked, what was done, how it ended."""

from collections import Counter, deque

from engram_store.derive.titles import MESSAGES, GivenTitle, WorkTitle, choose_title
from engram_store.model.labels import counted
from engram_store.model.paths import base_name
from engram_store.model.records import Action, Event
from engram_store.patterns import regex
from engram_store.text.plain import one_line
from engram_store.text.requests import word_count
from engram_store.text.statements import capitalised, gist, is_narration, punctuated

UNTITLED = "Untitled session"
PLANS_FOLDER = "/.claude/plans/"  # files with random names, which say nothing of the work

_EARLY_PROMPTS = 5
_ENDING_LENGTH = 260
_LAST_TURNS = 4  # among which the outcome is looked for
_OPENING = 3000  # characters of a message that its gist can come from
_HOUSEKEEPING = regex(r"(?i)(?:committed|pushed|amended|rebased|merged|all clean|working tree)\b")
_FINISHED = regex(
    r"(?i)\b(?:\w{3,}ed|built|cures|done|complete|green|made|now|pass(?:es|ing)?|put|split|wrote)\b"
)
_FIRST_CLAUSE = 80  # characters, about what a list shows
_PREAMBLE = regex(r"\A(?:(?:\w+! )?I(?:['’]ve| have) successfully |Goal(?::| was| is) .{1,200}?\. (?=\S))")


class Summary:
    """Feed it a session's events in order. It holds a few of them, however long the session."""

    def __init__(self) -> None:
        self._given_title = GivenTitle()
        self._work_title = WorkTitle()
        self._requests: list[Event] = []
        self._first_other = ""
        self._briefed = False
        self._endings = deque([""], _LAST_TURNS)  # of each turn
        self._files: Counter[str] = Counter()
        self._commands = 0
        self._commits: list[str] = []

    def add(self, event: Event) -> None:
        self._given_title.add(event)
        self._work_title.add(event)
        if event.action:
            self._add_action(event.action)
        elif event.kind in MESSAGES:
            self._add_message(event)

    def _add_message(self, event: Event) -> None:
        if event.kind == "prompt" and not event.undone and len(self._requests) < _EARLY_PROMPTS:
            self._requests.append(event)
        if not self._first_other:
            self._first_other, self._briefed = event.text, event.kind != "reply"
        if (event.kind == "reply" or event.label == "away") and not (event.thread and self._requests):
            self._endings[-1] = event.text[:_OPENING]
        elif event.kind == "prompt" and self._endings[-1]:
            self._endings.append("")

    def _add_action(self, action: Action) -> None:
        self._first_other = self._first_other or action.target
        self._commands += action.kind in ("command", "git")
        if (
            action.outcome == "ok"
            and action.kind == "edit"
            and action.target
            and PLANS_FOLDER not in action.target
        ):
            self._files[base_name(action.target)] += 1
        elif action.outcome == "ok" and "commit" in action.git:
            self._commits.append(action.subject)

    def given_title(self) -> str:
        return self._given_title.text()

    def title(self, branch: str = "") -> str:
        most_edited = max(self._files, key=self._files.__getitem__, default="")
        return (
            self.given_title()
            or choose_title(self._request(), self._work_title, most_edited, branch)
            or UNTITLED
        )

    def parts(self) -> tuple[str, str, str]:
        """What was asked, what was done and how it ended, each as a sentence or empty."""
        parts = (
            gist(self._request(), 200) if self._requests or self._briefed else "",
            self._work(),
            self._outcome(),
        )
        asked, did, ending = (punctuated(part) if part else "" for part in parts)
        return asked, did, ending

    def _outcome(self) -> str:
        """The last reply. If that tells of no finished work, the last commit or an earlier report leads."""
        gists = map(_reported, filter(None, reversed(self._endings)))
        last = next(gists, "")
        if _is_report(last) or not self._files:
            return last
        subject = next(filter(None, reversed(self._commits)), "")
        report = subject or next(filter(_is_report, gists), "")
        return one_line(f"{punctuated(report)} {last}", 2 * _ENDING_LENGTH) if report else last

    def _request(self) -> str:
        """The first prompt that says something: not a greeting, nor a bare slash command."""

        def substance(prompt: Event) -> int:
            words = word_count(prompt.text[:200])
            return min(words - 2 if prompt.label == "command" else words, 3)

        return max(self._requests, key=substance).text if self._requests else self._first_other

    def _work(self) -> str:
        done = []
        if self._files:
            names = [name for name, _ in self._files.most_common(3)]
            others = len(self._files) - len(names)
            done.append(
                f"edited {', '.join(names)}" + (f" and {counted(others, 'more file')}" if others else "")
            )
        if self._commands:
            done.append(f"ran {counted(self._commands, 'command')}")
        if self._commits:
            subject = next((f" (“{one_line(each, 72)}”)" for each in reversed(self._commits) if each), "")
            done.append(f"made {counted(len(self._commits), 'commit')}{subject}")
        return "; ".join(done)


def _reported(reply: str) -> str:
    """The opening of a reply or a recap, without the goal that it restates."""
    rest, cuts = _PREAMBLE.subn("", reply)
    return gist(capitalised(rest) if cuts else reply, _ENDING_LENGTH, lead_ins=False)


def _is_report(line: str) -> bool:
    if word_count(line) < 6 or "?" in line or is_narration(line) or _HOUSEKEEPING.match(line):
        return False
    return bool(_FINISHED.search(line, endpos=_FIRST_CLAUSE))
