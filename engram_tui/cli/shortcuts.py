"""The commonest command lines, run without the parser: loading it takes longer than a search does."""

import os
from pathlib import Path


def run_shortcut(arguments: list[str]) -> bool:
    """Whether this was one of them. Any option but --json, and anything unusual, is left to the parser."""
    if any(name.startswith("_ENGRAM") and name.endswith("_COMPLETE") for name in os.environ):
        return False
    command, words = arguments[:1], [word for word in arguments[1:] if word != "--json"]
    as_json = "--json" in arguments
    if any(word.startswith("-") for word in words):
        return False
    if not command:
        from engram_tui.app import launch

        launch()
    elif command == ["search"] and words:
        from engram_tui.cli.searching import search_and_print

        search_and_print([" ".join(words)], as_json)
    elif command == ["ingest"]:
        from engram_tui.cli.ingesting import ingest_and_report

        ingest_and_report([Path(word) for word in words], as_json)
    else:
        return False
    return True
