from engram_store.queries.folding import Fold, folded
from tests.support.app import ingested
from tests.support.transcripts import Transcript


def test_runs_of_minor_sessions_fold_by_kind_and_work_stays(projects):
    prompts = [
        "Say ok",
        "Fix the cart",
        "Review the branch",
        "Say hello",
        "please review main",
        "Say bye",
        "Say hi",
        "Mend the cart",
    ]
    for day, prompt in enumerate(prompts, 1):
        session = Transcript(projects, day=f"2026-03-0{day}").prompt(prompt)
        (session.edit("a.py") if prompt.endswith(" cart") else session).reply("Done.").save()
    sessions = ingested(projects).library.documents("session")
    rows = folded(sessions)
    assert [row.title for row in rows] == [
        "Mend the cart",
        "3 short sessions",
        "2 reviews",
        "Fix the cart",
        "Say ok",
    ]
    assert not any(isinstance(row, Fold) for row in folded(sessions[1:5]))
