"""The command that shows the app on a sample history."""

import typer

app = typer.Typer()


@app.command()
def demo() -> None:
    """Try the app on a sample history. Nothing of yours is read, and nothing is kept."""
    from engram_tui.app import launch
    from engram_tui.demo import sample_home

    with sample_home() as home:
        launch(home)
