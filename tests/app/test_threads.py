import gc
import threading

from tests.support.app import running, small_history
from tests.support.commands import eventually


def pool_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith("ThreadPoolExecutor")}


async def test_the_threads_of_closed_panels_end(projects):
    memory, before = small_history(projects), pool_threads()
    async with running(memory) as user:
        await user.press("2", "enter", "escape")
        assert pool_threads() - before
    gc.collect()
    eventually(lambda: pool_threads() <= before)
