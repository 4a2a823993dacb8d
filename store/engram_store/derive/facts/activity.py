"""What each session did in each quarter hour, from which the log and the wiki make days."""

from collections.abc import Iterator, Sequence

from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.model.paths import portable
from engram_store.model.records import SLOT_SECONDS
from engram_store.model.work import WorkSlot


class ActivityFact(Fact[WorkSlot]):
    name = "activity"
    version = 1

    def __init__(self) -> None:
        self._slot: WorkSlot | None = None

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterator[WorkSlot]:
        for each in events:
            at = each.event.at
            if not each.passages or at <= 0:
                continue
            if self._slot is None or self._slot.at // SLOT_SECONDS != at // SLOT_SECONDS:
                yield from self.finish_session(context)
                self._slot = WorkSlot(at=at)
            _add(self._slot, each)

    def finish_session(self, context: Context) -> Iterator[WorkSlot]:
        slot = self._slot
        if slot and (slot.prompts or slot.replies or slot.edits or slot.commands):
            yield slot


def _add(slot: WorkSlot, each: SessionEvent) -> None:
    event, action = each.event, each.event.action
    if action is None:
        if event.thread or event.undone:
            return
        if event.kind == "prompt":
            slot.prompts.append((each.passages[0].id, len(event.text)))
        elif event.kind == "reply":
            slot.replies.append((each.passages[0].id, len(event.text)))
    elif action.kind == "edit" and action.outcome == "ok" and action.target:
        path = portable(action.target)
        slot.edits[path] = slot.edits.get(path, 0) + 1
    elif action.kind in ("command", "git"):
        slot.commands += 1
