import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engram_store.model.records import Question, Usage
from tests.support.reading import read, read_as_it_grows
from tests.support.transcripts import Transcript

CALL = "toolu_0123456789abcdefghij"


@pytest.fixture
def session(tmp_path):
    return Transcript(tmp_path / "projects")


def reading(transcript):
    return read(transcript.save().path)


def test_the_session_is_named_by_its_file_and_placed_by_its_first_folder(session):
    session.title("Cart").prompt("one", gitBranch="HEAD").prompt("two", cwd="/work/shop/web")
    found = reading(session).session
    assert (found.id, found.agent, found.cwd, found.branch) == (session.id, "claude", "/work/shop", "main")
    assert found.transcript == str(session.path)


def test_a_renamed_file_keeps_its_session(session, tmp_path):
    session.bare(type="summary", summary="Cart", leafUuid="x").prompt("hello")
    session.path = tmp_path / "my copy.jsonl"
    assert reading(session).session.id == session.id


@pytest.mark.parametrize(
    ("content", "prompts"),
    [
        ("<system-reminder>be brief</system-reminder>\nfix it", ["fix it"]),
        ("<system-reminder>be brief</system-reminder>", []),
        ("<config>mine</config>", ["<config>mine</config>"]),
        ("<local-command-stdout>Copied</local-command-stdout>", []),
        ('<engram-memory project="shop">old news</engram-memory>go on', ["go on"]),
        (
            [{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "why?"}],
            ["why?"],
        ),
        ([{"type": "image", "source": {"data": "QUJD"}}, {"type": "text", "text": "this"}], ["this"]),
        ("<command-message>ship</command-message><command-name>/ship</command-name>", ["/ship"]),
        ("<command-name>/fix</command-name><command-args>the cart</command-args>", ["/fix the cart"]),
        ("[Request interrupted by user]", []),
    ],
)
def test_only_what_the_person_typed_is_a_prompt(session, content, prompts):
    assert reading(session.prompt(content).prompt("injected", isMeta=True)).texts("prompt") == prompts


def test_a_prompt_typed_while_the_agent_was_busy(session):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "and the tests"}
    session.record("attachment", attachment=queued)
    session.record("attachment", attachment={"type": "hook_success", "content": "from a hook"})
    assert [event.text for event in reading(session).merged.values()] == ["and the tests"]


def test_a_reply_written_over_several_lines_counts_once(session):
    session.reply("First.", 1, message_id="msg_" + "a" * 24).reply(
        "Second.", 70, message_id="msg_" + "a" * 24
    )
    found = reading(session)
    assert found.texts("reply") == ["First.", "Second."]
    assert [event.usage for event in found.of("usage")] == [Usage("claude-test-1", input=3, output=70)]


def test_an_api_error_is_a_notice_and_costs_nothing(session):
    (event,) = reading(session.reply("API Error: 529\ndetails", model="<synthetic>")).merged.values()
    assert (event.kind, event.label, event.text) == ("notice", "error", "API Error: 529")


def test_recaps_lose_their_boilerplate(session):
    session.recap("The cart works.")
    session.compaction("1. Fix the cart\nPlease continue the conversation from where we left off.")
    recaps = [(event.label, event.text) for event in reading(session).of("recap")]
    assert recaps == [("away", "The cart works."), ("compaction", "1. Fix the cart")]


def test_titles(session):
    leaf = session.prompt("hello").last_uuid
    session.title("Cart").title("Cart").title("Mine", custom=True).bare(
        type="summary", summary="Old", leafUuid=leaf
    )
    titles = [(event.label, event.text, event.about) for event in reading(session).of("title")]
    assert titles == [("generated", "Cart", ""), ("custom", "Mine", ""), ("summary", "Old", leaf)]


def test_an_edit_keeps_its_changed_lines_and_not_its_receipt(session):
    (event,) = reading(session.edit("cart.py", "a\nB\nC\nd", "a\nb\nd", output="the whole file")).of("action")
    action = event.action
    assert (action.kind, action.target, action.outcome, action.output) == (
        "edit",
        "/work/shop/cart.py",
        "ok",
        "",
    )
    assert (event.text, action.added, action.removed) == ("-b\n+B\n+C", 2, 1)


def test_outcomes(session):
    session.edit("a.py", output="<tool_use_error>not found</tool_use_error>", failed=True)
    session.command("rm -rf build", refused="keep the build").read("a.py", "contents").call("Bash", {}, CALL)
    assert [(action.outcome, action.output, action.feedback) for action in reading(session).actions] == [
        ("failed", "not found", ""),
        ("refused", "", "keep the build"),
        ("ok", "", ""),
        ("unknown", "", ""),
    ]


def test_a_result_may_come_before_its_call(session):
    session.result(CALL, "contents", details={"file": {}}).call("Read", {"file_path": "src/../a.py"}, CALL)
    (action,) = reading(session).actions
    assert (action.target, action.outcome, action.output) == ("/work/shop/a.py", "ok", "")


def test_commits(session):
    session.commit("Fix the cart", "abc1234")
    session.command("git commit -qm Quiet", details={"gitOperation": {"commit": {"sha": "def5678"}}})
    assert [
        (action.kind, action.git, action.subject, action.commit) for action in reading(session).actions
    ] == [
        ("git", ("add", "commit"), "Fix the cart", "abc1234"),
        ("git", ("commit",), "Quiet", "def5678"),
    ]


def test_plans_and_questions(session):
    session.plan("Use Redis", refused="no new servers").question(
        "Which store?", ["Redis", "SQLite"], "SQLite"
    )
    plan, question = reading(session).of("action")
    assert (plan.text, plan.action.outcome, plan.action.feedback) == (
        "Use Redis",
        "refused",
        "no new servers",
    )
    assert question.action.questions == (Question("Which store?", ("Redis", "SQLite")),)
    assert question.action.answers == (("Which store?", "SQLite"),)


def test_the_descriptions_of_options_stay_in_step_with_their_labels(session):
    options = [{"label": "Redis"}, {"label": "SQLite", "description": "One file, no server"}]
    session.tool("AskUserQuestion", {"questions": [{"question": "Which store?", "options": options}]})
    [asked] = reading(session).of("action")
    assert asked.action.questions[0].descriptions == ("", "One file, no server")


def test_a_command_that_the_person_ran(session):
    session.prompt("<bash-input>make test</bash-input>")
    session.prompt("<bash-stdout>3 passed</bash-stdout><bash-stderr></bash-stderr>")
    (event,) = reading(session).merged.values()
    assert (event.label, event.action.target, event.action.output) == ("person", "make test", "3 passed")


def test_engram_does_not_remember_its_own_output(session):
    session.tool("mcp__engram__recall", {"question": "cart"}, "a memory").command(
        "engram ask cart", "a memory"
    )
    session.command("cat log", "<engram-memory>a memory</engram-memory>rest").command("ls engram", "cli")
    assert [action.output for action in reading(session).actions] == ["", "", "rest", "cli"]


def test_a_subagent_speaks_for_its_parent(session):
    child = session.subagent("Find the race", "It is in the cart.").reply("It is in the cart.")
    assert reading(session).actions[0].output == "It is in the cart."
    found = reading(child)
    assert (found.session.id, found.session.transcript) == (session.id, "")
    assert [(event.kind, event.thread) for event in found.of("brief", "reply")] == [
        ("brief", child.thread),
        ("reply", child.thread),
    ]
    (delegation,) = reading(session).actions
    assert (delegation.kind, delegation.subagent, delegation.output) == ("delegate", child.thread, "")


def test_subagents_written_into_the_main_file_are_told_apart(session):
    def inline(kind, text, parent):
        return session.record(kind, message={"content": text}, isSidechain=True, parentUuid=parent).last_uuid

    session.call("Task", {"prompt": "check a"}, CALL)
    first, second = inline("user", "check a", None), inline("user", "check b", None)
    inline("assistant", "a is fine", first)
    inline("assistant", "b is not", second)
    found = reading(session.result(CALL, "a is fine"))
    threads = {event.text: event.thread for event in found.of("brief", "reply")}
    assert threads["check a"] == threads["a is fine"] != threads["check b"] == threads["b is not"]
    assert (found.actions[0].subagent, found.actions[0].output) == (threads["check a"], "")


def test_housekeeping_is_ignored_but_a_changed_format_is_not(session, tmp_path):
    warmup = reading(session.subagent("Warmup").reply("Ready."))
    assert (warmup.sessions, warmup.merged, warmup.state["ignored"]) == ({}, {}, True)
    assert reading(Transcript(tmp_path).prompt("caveat", isMeta=True)).state["ignored"]
    assert not reading(Transcript(tmp_path).record("user", utterance="hello")).state["ignored"]


def test_a_warm_up_without_its_prompt_is_ignored_too(session):
    warmup = session.subagent("Warmup").reply("Hello! I'm ready to help you explore this codebase.")
    warmup.records = [warmup.records[-1] | {"parentUuid": None}]
    assert (reading(warmup).sessions, reading(warmup).state["ignored"]) == ({}, True)


def test_a_fork_repeats_the_keys_of_its_parent(session):
    parent = reading(session.prompt("plan it").edit("a.py").reply("Done."))
    fork = reading(session.fork().prompt("another way"))
    assert fork.session.forked_from == session.id
    assert set(parent.merged) < set(fork.merged)


def test_short_ids_do_not_collide_between_sessions(tmp_path):
    one, other = (reading(Transcript(tmp_path).call("Bash", {}, "call_1")) for _ in range(2))
    assert not set(one.merged) & set(other.merged)


@pytest.mark.parametrize(("name", "remote"), [("Shop", "https://example.com/ada/Shop"), ("library", "")])
def test_a_pull_request_names_the_remote_only_if_it_fits_the_folder(session, name, remote):
    found = reading(
        session.prompt("ship").bare(type="pr-link", prUrl=f"https://example.com/ada/{name}/pull/7")
    )
    assert (found.session.remote, len(found.of("notice"))) == (remote, 1)


def test_an_unknown_record_is_kept_without_its_blobs(session):
    session.record("hologram", note="keep me", data="QUJD" * 1000).record("progress", data="noise")
    (event,) = reading(session).merged.values()
    assert (event.kind, event.label) == ("unknown", "hologram")
    assert (json.loads(event.text)["note"], json.loads(event.text)["data"]) == ("keep me", "[data]")


def test_a_field_of_the_wrong_type_costs_only_itself(session):
    session.prompt(
        [7, {"type": "text", "text": "still here", "id": 3}], timestamp={}, gitBranch=[], isMeta="no"
    )
    found = reading(session)
    assert (found.texts("prompt"), found.skipped) == (["still here"], [])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts=st.lists(st.integers(0, 12_000), max_size=12))
def test_a_file_read_in_pieces_equals_one_read(tmp_path, cuts):
    session = Transcript(tmp_path).title("Cart").prompt("fix the café").read("a.py", "text").edit("a.py")
    session.commit("Fix").command("engram stats", "own").prompt("<bash-input>ls</bash-input>").title("Cart")
    session.prompt("<bash-stdout>a.py</bash-stdout>").question("Ship?", ["Yes"], "Yes").subagent(
        "Check", "Fine"
    )
    for block in ("One.", "Two.", "Three."):
        session.reply(block, message_id="msg_1")
    session.save(session.encoded().replace(b"\n", b"\n{broken\n\n", 1))
    assert read_as_it_grows(session.path, cuts) == read(session.path)
