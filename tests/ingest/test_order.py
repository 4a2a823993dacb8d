"""However the files are cut, and in whatever order they come, the memory ends up the same."""

import random

import pytest

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.refs import Ref
from tests.support.figures import found, graphed, stored
from tests.support.transcripts import Transcript


def family(projects, marked):
    first = Transcript(projects).prompt("Plan the `QueueWorker` rollout").edit("a.py").command("make", "ok")
    helper = first.subagent("Check the limits").read("limits.py").reply("The limit is nine.")
    first.reply("It needs a narwhal.").title("Rollout")
    fork = first.fork(marked).on("2026-03-05").prompt("now the ocelot").edit("a.py").commit("Add the ocelot")
    grandchild = fork.fork(marked).on("2026-03-09").prompt("and a tapir").edit("b.py")
    first.prompt("meanwhile, the lemur").recap("The lemur is next.")
    other = (
        Transcript(projects, "/work/blog", "2026-04-01").prompt("Is `QueueWorker` used here?").reply("No.")
    )
    return [first, helper, fork, grandchild, other]


@pytest.mark.parametrize("seed", range(8))
def test_pieces_in_any_order_equal_one_ingest(seed, memory, projects, tmp_path):
    rng = random.Random(seed)
    transcripts = family(projects, marked=seed % 2)
    cuts = {each: [*sorted(rng.sample(range(len(each.encoded())), 3)), None] for each in transcripts}
    memory.ingest.consent()
    while cuts:
        transcript = rng.choice(list(cuts))
        transcript.save(transcript.encoded()[: cuts[transcript].pop(0)])
        memory.ingest.refresh([transcript.path], publish=rng.random() < 0.15)
        if not cuts[transcript]:
            del cuts[transcript]
    memory.ingest.run()
    with Memory(Home.at(tmp_path / "at-once")) as at_once:
        at_once.ingest.run()
        assert stored(memory) == stored(at_once)
        assert graphed(memory) == graphed(at_once)


@pytest.mark.parametrize("marked", [True, False])
def test_a_copied_record_belongs_to_the_session_it_came_from(memory, projects, marked):
    first, _, fork, grandchild, _ = transcripts = family(projects, marked)
    for transcript in reversed(transcripts):
        memory.ingest.run([transcript.save().path])
    assert [found(memory, word) for word in ("narwhal", "ocelot", "tapir")] == [
        [first.id],
        [fork.id],
        [grandchild.id],
    ]
    assert {spot.path: spot.edits for spot in memory.browse().overview.hotspots(0)} == {"a.py": 2, "b.py": 1}
    assert memory.library.get(grandchild.id).forked_from == fork.id


def test_a_ref_holds_when_its_record_changes_owner(memory, projects):
    first, _, fork, *_ = family(projects, marked=False)
    memory.ingest.run([fork.save().path])
    ref = memory.search("narwhal").hits[0].passage.ref
    memory.ingest.run([first.save().path])
    citation = memory.library.cite(Ref.parse(ref))
    assert (citation.document.id, citation.text) == (first.id, "It needs a narwhal.")
