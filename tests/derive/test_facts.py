"""The Fact seam, tried with a fact of the tests' own beside the built-in ones."""

import random
from typing import ClassVar

import pytest

from engram_store.archive.vectors import Vectors
from engram_store.derive import registry
from engram_store.derive.fact import Fact
from engram_store.derive.facts.digest import DigestFact
from engram_store.derive.facts.passages import PassagesFact
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.facts import FactRow, Node
from tests.support.figures import found
from tests.support.transcripts import Transcript


class Ran(FactRow):
    outcome: str


class Total(FactRow):
    count: int


class CommandsFact(Fact):
    name = "test commands"
    version = 1
    seen: ClassVar[list] = []

    def __init__(self):
        self.count = 0

    def read_events(self, events, context):
        self.seen.extend(events)
        for each in events:
            if (action := each.event.action) and action.kind == "command":
                self.count += 1
                yield Ran(action.outcome, key=action.target, at=each.event.at)
                yield Node(
                    kind="command",
                    key=action.target,
                    at=each.event.at,
                    passages=(each.passages[0].id, 7),
                    files=(f"{context.entry.cwd}/Makefile",),
                    entities=("queueworker", "unknown"),
                    nodes=(("command", "make first"), ("command", "never run")),
                )

    def finish_session(self, context):
        yield Total(self.count)


@pytest.fixture
def commands(monkeypatch):
    """Returns a function that registers the fact."""
    monkeypatch.setattr(CommandsFact, "seen", [])
    facts = list(registry.FACTS)
    yield lambda: registry.FACTS.append(CommandsFact)
    registry.FACTS[:] = facts


def long_session(projects, turns=40):
    session = Transcript(projects)
    for turn in range(turns):
        session.prompt(f"Tune the `QueueWorker`, step {turn}").command(f"make {turn}", "ok").reply("Tuned.")
    return session


def read(memory, *transcripts):
    memory.ingest.consent()
    memory.ingest.refresh([each.save().path for each in transcripts], publish=False)


def rows(memory, row_type, **conditions):
    return [row for _, row in memory.browse().fact_rows(row_type, **conditions)]


def derived(memory):
    """All that facts store, with refs for passage ids, which depend on the order of arrival."""
    archive, state = memory._archive, {}
    findings = archive.decisions.findings(archive.decisions.finding_stamps())
    for document in memory.library.documents("session"):
        passages = archive.passages.of(document.number)
        refs = {each.id: each.ref for each in passages}
        [(_, trace)] = archive.digests.traces([document.number])
        state[document.id] = (
            (document.title, document.summary, document.started, document.ended, document.forked_from),
            (document.prompts, document.messages, document.edits, document.output_tokens, document.passages),
            sorted((each.ref, each.kind, each.at, each.text) for each in passages),
            [refs[each] for each in trace.prose],
            [(refs[step.passage], step.outcome, step.path) for step in trace.steps],
            [(each.name, each.count, sorted(map(refs.get, each.passages))) for each in trace.mentions],
            findings.get(document.number),
            [row for each in (Ran, Total) for _, row in archive.facts.rows(each, [document.number])],
        )
        assert document.passages == len(passages)
    return state


def random_step(rng, session, step, open_calls):
    name = rng.choice(["Redis", "Postgres", "`QueueWorker`", "Kafka"])
    match rng.randrange(9):
        case 0:
            session.prompt(f"Use {name} instead of SQLite for queue {step}, because it is shared.")
        case 1:
            session.reply(f"I moved the queue to {name}, and the tests pass in step {step}.")
        case 2:
            session.edit(f"file{step % 4}.py")
        case 3:
            session.commit(f"Move queue {step}", f"{step:07x}")
        case 4:
            open_calls.append(f"toolu_late{step}")
            session.call("Bash", {"command": f"make {step}"}, open_calls[-1])
        case 5 if open_calls:
            session.result(open_calls.pop(rng.randrange(len(open_calls))), "boom", failed=True)
        case 6:
            session.title(f"Move to {name}")
        case _:
            session.command(f"pytest -k {step}", "1 passed")


def random_sessions(rng, projects):
    """A session with late results, a subagent and repeated titles, and a fork of it."""
    session, open_calls, others = Transcript(projects), [], []
    for step in range(130):
        random_step(rng, session, step, open_calls)
        if step == 40:
            others.append(session.subagent().command("ls", "a").reply("Kafka is there."))
        if step == 80:
            others.append(session.fork(marked=rng.random() < 0.5).prompt("now the ocelot").command("true"))
    return [session, *others]


@pytest.mark.parametrize("seed", range(12))
def test_deriving_in_appends_equals_deriving_at_once(seed, memory, projects, commands, tmp_path):
    commands()
    rng = random.Random(seed)
    transcripts = random_sessions(rng, projects)
    pieces = {each: [*sorted(rng.sample(range(len(each.encoded())), 9)), None] for each in transcripts}
    memory.ingest.consent()
    while pieces:
        transcript = rng.choice(list(pieces))
        transcript.save(transcript.encoded()[: pieces[transcript].pop(0)])
        memory.ingest.refresh([transcript.path], publish=False)
        if not pieces[transcript]:
            del pieces[transcript]
    with Memory(Home.at(tmp_path / "at-once")) as at_once:
        read(at_once, *transcripts)
        assert derived(memory) == derived(at_once)


def test_an_append_reads_as_few_events_in_a_long_session_as_in_a_short_one(memory, projects, commands):
    commands()
    counts = []
    for turns in (20, 400):
        session = long_session(projects, turns).title("Tuning")
        read(memory, session)
        for _ in range(15):
            read(memory, session.prompt("and the narwhal").command("make more", "ok").reply("Done."))
        CommandsFact.seen.clear()
        read(memory, session.prompt("one more").command("make last", "ok").title("Tuning"))
        counts.append(len(CommandsFact.seen))
        assert Total(turns + 16) in rows(memory, Total)
    assert counts[0] == counts[1] < 50


def test_no_two_row_types_share_a_name():
    """Rows are stored under their class's name, so a namesake would be read as the other."""
    names = [each.__name__ for each in FactRow.__subclasses__() if each.__module__.startswith("engram_store")]
    assert len(names) > 5
    assert sorted(names) == sorted(set(names))


def test_every_registered_fact_resumes(memory, projects, monkeypatch):
    session = long_session(projects).prompt("Use Redis instead of SQLite, because it is shared.").edit("a.py")
    for _ in range(20):
        session.command("make", "ok")
    read(memory, session)
    for fact in registry.FACTS:
        monkeypatch.setattr(fact, "__init__", lambda self: pytest.fail(f"{self.name} started over"))
    read(memory, session.prompt("and the narwhal"))
    assert found(memory, "narwhal") == [session.id]


def test_a_result_that_comes_long_after_its_call_is_taken(memory, projects, commands):
    commands()
    session = Transcript(projects).call("Bash", {"command": "make slow"}, "toolu_slow")
    for _ in range(30):
        session.prompt("go on").reply("Waiting.")
    read(memory, session)
    read(memory, session.result("toolu_slow", "the tapir broke", failed=True))
    assert [row.outcome for row in rows(memory, Ran, key="make slow")] == ["failed"]
    assert found(memory, "tapir") == [session.id]


def test_a_damaged_or_foreign_state_is_derived_afresh(memory, projects, commands, tmp_path):
    commands()
    session, marker = long_session(projects), tmp_path / "ran"
    read(memory, session)
    for count, state in enumerate([b"junk", f"cos\nmkdir\n(V{marker}\ntR.".encode()], 41):
        memory._archive.database.run("UPDATE checkpoints SET state = ?", state)
        read(memory, session.command("make", "ok"))
        assert rows(memory, Total) == [Total(count)]
    assert not marker.exists()


def test_a_new_fact_is_derived_for_stored_history_and_nothing_else_is(
    memory, projects, commands, monkeypatch
):
    read(memory, long_session(projects, 3))
    monkeypatch.setattr(DigestFact, "read_events", lambda *_: pytest.fail("the digest was derived again"))
    commands()
    assert [row.key for row in rows(memory, Ran)] == ["make 0", "make 1", "make 2"]
    CommandsFact.seen.clear()
    assert (len(rows(memory, Ran)), CommandsFact.seen) == (3, [])
    monkeypatch.setattr(CommandsFact, "version", 2)
    assert len(rows(memory, Ran)) == 3
    assert CommandsFact.seen
    monkeypatch.setattr(CommandsFact, "version", 1)
    with pytest.raises(EngramError, match="newer version"):
        memory.ingest.run()


def test_rows_are_found_by_key_time_and_scope(memory, projects, commands):
    commands()
    other = Transcript(projects, "/work/blog", "2026-04-01").command("make 1", "ok")
    read(memory, long_session(projects, 3), other)
    april = memory.library.get(other.id).started
    assert len(rows(memory, Ran, key="make 1")) == 2
    assert (len(rows(memory, Ran, since=april)), len(rows(memory, Ran, until=april))) == (1, 3)
    in_blog = memory.browse().narrowed("blog").fact_rows(Ran)
    assert [document.id for document, _ in in_blog] == [other.id]


def test_embeddings_survive_a_new_version_and_a_reindex(memory, projects, monkeypatch):
    session = long_session(projects, 2)
    read(memory, session)
    number, vectors = memory.library.get(session.id).number, Vectors(memory._archive.database)
    vectors.save((each, b"vector") for each in memory._archive.passages.get(vectors.missing(number)))
    before = vectors.of(number)
    monkeypatch.setattr(PassagesFact, "version", PassagesFact.version + 1)
    read(memory, session)
    memory.upkeep.reindex()
    assert vectors.of(number) == before != []
    assert found(memory, "Tuned") == [session.id]


def test_an_interrupted_reindex_leaves_everything_readable(memory, projects, commands, monkeypatch):
    commands()
    session = long_session(projects, 3)
    read(memory, session)
    before = derived(memory)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(DigestFact, "save", interrupt)
        with pytest.raises(KeyboardInterrupt):
            memory.upkeep.reindex()
    with Memory() as reader:
        assert (derived(reader), found(reader, "Tuned")) == (before, [session.id])
    memory.ingest.refresh(publish=False)
    assert registry.is_current(memory._archive)
    assert derived(memory) == before


def test_forget_erases_a_facts_rows_and_state(memory, projects, commands):
    commands()
    session = long_session(projects).command("make okapi", "ok")
    for _ in range(20):
        session.command("make", "ok")
    read(memory, session)
    memory.upkeep.forget([memory.library.get(session.id)])
    assert not [
        path for path in memory.home.data.rglob("*") if path.is_file() and b"okapi" in path.read_bytes()
    ]


def test_a_facts_nodes_reach_the_graph_and_follow_appends(memory, projects, commands):
    commands()
    session = Transcript(projects).prompt("Tune the `QueueWorker`").command("make first", "ok").save()
    memory.ingest.run()
    session.command("make second", "ok").save()
    memory.ingest.run()
    query = memory._graph.query
    assert query("MATCH (f:Fact)-[:PART_OF]->(:Session) RETURN f.key ORDER BY f.at") == [
        ["make first"],
        ["make second"],
    ]
    about = query("MATCH (:Fact {key: 'make second'})-[:ABOUT]->(x) RETURN label(x)")
    assert sorted(table for [table] in about) == ["Action", "Entity", "Fact", "File"]
