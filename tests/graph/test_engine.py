import subprocess
import sys

import pytest

FAILING_LOAD = """
from pathlib import Path
import pytest

from engram_store.graph.engine import Engine

Path("twice.csv").write_text("1\\n1\\n")
engine = Engine(Path("graph"), 0, read_only=False)
engine.begin(["CREATE NODE TABLE Thing(id INT64 PRIMARY KEY)", "COPY Thing FROM 'twice.csv'"])
try:
    engine.query("RETURN 1")
except RuntimeError as error:
    print(error)
engine.close()
"""


@pytest.mark.slow
def test_a_failed_load_is_raised_by_the_next_query_and_crashes_nothing():
    done = subprocess.run([sys.executable, "-c", FAILING_LOAD], capture_output=True, text=True)
    assert (done.returncode, "duplicated primary key" in done.stdout) == (0, True), done.stderr
