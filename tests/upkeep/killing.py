"""Run a command and kill it just before its nth write: `python killing.py N ARGUMENT...`.

Counting writes instead of seconds makes the moment the same on every machine. With N = 0 the command runs
to its end, and the number of its writes is the last line on stderr.
"""

import os
import signal
import sqlite3
import sys

from engram_tui.cli import run

FILE_EVENTS = {"os.rename", "os.remove", "os.link", "os.rmdir", "os.chmod"}
STATEMENTS = ("COMMIT", "VACUUM", "ATTACH", "PRAGMA wal_checkpoint")


def main(fatal, arguments):
    writes, connect = 0, sqlite3.connect

    def count(is_write):
        nonlocal writes
        if is_write:
            writes += 1
            if writes == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    def traced_connect(*values, **options):
        connection = connect(*values, **options)
        before = 0

        def trace(sql):
            nonlocal before
            if sql.startswith(STATEMENTS):
                count(sql != "COMMIT" or connection.total_changes != before)
                before = connection.total_changes

        connection.set_trace_callback(trace)
        return connection

    sys.dont_write_bytecode = True
    sqlite3.connect = traced_connect
    sys.addaudithook(lambda event, values: count(event in FILE_EVENTS))
    status = run(arguments)
    print(writes, file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
