"""Title and summarise a session with no model: what was asked, what was done, how it ended."""

from collections import Counter

from engram_store.model.paths import base_name
from engram_store.model.records import Action, Event
from engram_store.text.plain import one_line
from engram_store.text.statements import gist, punctuated

TITLE_LENGTH = 90
UNTITLED = "Untitled session"

_MESSAGES = {"prompt", "reply", "brief", "recap"}
_TITLE_RANKS = {"summary": 1, "generated": 2, "custom": 3}
_EARLY_PROMPTS = 5
_PLANS = "/.claude/plans/"  # files with random names, which say nothing of the work


class GivenTitle:
    """The title that the person or the agent gave a session. Feed it the session's events."""

    def __init__(self) -> None:
        self._titles: dict[str, Event] = {}
        self._message_keys: set[str] = set()

    def add(self, event: Event) -> None:
        if event.kind == "title":
            self._titles[event.key] = event
        elif event.kind in _MESSAGES:
            self._message_keys.add(event.key)

    def text(self) -> str:
        """A summary record is often about some other session, and counts only if it names a message here."""
        usable = [
            title
            for title in self._titles.values()
            if title.text and (not title.about or title.about in self._message_keys)
        ]
        best = max(usable, key=_title_rank, default=None)
        return best.text if best else ""


def _title_rank(title: Event) -> tuple[int, int, str]:
    return _TITLE_RANKS.get(title.label, 0), title.position, title.key


class Summary:
    """Feed it a session's events in order. It holds a few of them, however long the session."""

    def __init__(self) -> None:
        self._given_title = GivenTitle()
        self._requests: list[Event] = []
        self._first_other = ""
        self._briefed = False
        self._ending = ""
        self._files: Counter[str] = Counter()
        self._commands = 0
        self._commits: list[str] = []

    def add(self, event: Event) -> None:
        self._given_title.add(event)
        if event.action:
            self._add_action(event.action)
        elif event.kind in _MESSAGES:
            self._add_message(event)

    def _add_message(self, event: Event) -> None:
        if event.kind == "prompt" and len(self._requests) < _EARLY_PROMPTS:
            self._requests.append(event)
        if not self._first_other:
            self._first_other, self._briefed = event.text, event.kind != "reply"
        if (event.kind == "reply" or event.label == "away") and not (event.thread and self._requests):
            self._ending = event.text

    def _add_action(self, action: Action) -> None:
        self._first_other = self._first_other or action.target
        self._commands += action.kind in ("command", "git")
        if action.outcome == "ok" and action.kind == "edit" and action.target and _PLANS not in action.target:
            self._files[base_name(action.target)] += 1
        elif action.outcome == "ok" and "commit" in action.git:
            self._commits.append(action.subject)

    def given_title(self) -> str:
        return self._given_title.text()

    def title(self) -> str:
        return self.given_title() or gist(self._request(), TITLE_LENGTH, enough=30) or UNTITLED

    def parts(self) -> tuple[str, str, str]:
        """What was asked, what was done and how it ended, each as a sentence or empty."""
        parts = (
            gist(self._request(), 200) if self._requests or self._briefed else "",
            self._work(),
            gist(self._ending, 260, lead_ins=False),
        )
        asked, did, ending = (punctuated(part) if part else "" for part in parts)
        return asked, did, ending

    def _request(self) -> str:
        """The first prompt that says something: not a greeting, nor a bare slash command."""

        def substance(prompt: Event) -> int:
            return min(len(prompt.text[:200].split()) - (prompt.label == "command") * 2, 3)

        return max(self._requests, key=substance).text if self._requests else self._first_other

    def _work(self) -> str:
        done = []
        if self._files:
            names = [name for name, _ in self._files.most_common(3)]
            others = len(self._files) - len(names)
            done.append(
                f"edited {', '.join(names)}" + (f" and {_counted(others, 'more file')}" if others else "")
            )
        if self._commands:
            done.append(f"ran {_counted(self._commands, 'command')}")
        if self._commits:
            subject = next((f" (“{one_line(each, 72)}”)" for each in reversed(self._commits) if each), "")
            done.append(f"made {_counted(len(self._commits), 'commit')}{subject}")
        return "; ".join(done)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
