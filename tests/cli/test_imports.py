import subprocess
import sys

import pytest

from tests.support.transcripts import Transcript

NEVER_NEEDED = {"kuzu", "pydantic", "rich", "textual", "openai", "mcp"}
RUN = (
    "import sys, engram_tui.cli as cli; status = cli.run(sys.argv[1:]); print(*sys.modules); sys.exit(status)"
)


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [("stats", {"numpy"}), ("search okapi --limit 5", {"numpy"}), ("ask what feeds the okapi", {"asyncio"})],
)
@pytest.mark.slow
@pytest.mark.published
def test_a_reading_command_loads_no_library_that_it_does_not_need(memory, projects, command, unneeded):
    Transcript(projects).prompt("The `HayChute` feeds the okapi.").edit("chute.py").save()
    memory.ingest.run()
    printed = subprocess.check_output([sys.executable, "-c", RUN, *command.split(), "--json"], text=True)
    *answer, modules = printed.splitlines()
    assert "HayChute" in "".join(answer)
    assert (NEVER_NEEDED | unneeded) & set(modules.split()) == set()
