"""Divide an ingest into tasks that can be done in any order."""

from msgspec import Struct

from engram_store.ingest.discover import File

_LEAST_TASK_BYTES = 4 << 20
_TASK_BYTES = 32 << 20
BYTES_A_SCALE = 2_200 << 20
_GREATEST_SCALE = 5
_DOCUMENTS_A_TASK = 100


class Task(Struct):
    """Files to read and then derive, or documents to derive."""

    files: list[File] = []
    documents: list[int] = []
    scale: int = 1  # multiplies how much is held in memory between commits

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files) + len(self.documents)


def reading_tasks(files: list[File]) -> list[Task]:
    """Newest first. Tasks start small, so recent work shows at once, and end small, so no core idles."""
    left = sum(file.size for file in files)
    # Each commit rewrites much of the index of events, so a large history is stored in larger steps.
    scale = min(1 + left // BYTES_A_SCALE, _GREATEST_SCALE)
    tasks, room = [Task(scale=scale)], _LEAST_TASK_BYTES
    for file in sorted(files, key=lambda file: -file.modified):
        if room <= 0:
            tasks.append(Task(scale=scale))
            room = min(_LEAST_TASK_BYTES * len(tasks), _TASK_BYTES * scale, max(left // 4, _LEAST_TASK_BYTES))
        tasks[-1].files.append(file)
        room -= file.size
        left -= file.size
    return tasks


def deriving_tasks(numbers: list[int]) -> list[Task]:
    starts = range(0, len(numbers), _DOCUMENTS_A_TASK)
    return [Task(documents=numbers[start : start + _DOCUMENTS_A_TASK]) for start in starts]
