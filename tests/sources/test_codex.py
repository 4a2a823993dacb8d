import json
from datetime import UTC, datetime

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engram_store.model.records import Usage
from tests.support.reading import read, read_as_it_grows, write_lines

START = 1_772_442_000
PATCH = """*** Begin Patch
*** Update File: src/cart.py
@@ def total
 keep
-old
+new
*** Add File: README.md
+# Shop
*** End Patch"""


def uuid7(second):
    stamp = f"{(START + second) * 1000:012x}"
    return f"{stamp[:8]}-{stamp[8:]}-7000-8000-000000000000"


class Rollout:
    def __init__(self, home, second=0, **header):
        self.id, self.second, self.lines = uuid7(second), second, []
        self.path = home / "sessions/2026/03/02" / f"rollout-2026-03-02T09-00-00-{self.id}.jsonl"
        self.add("session_meta", **{"id": self.id, "cwd": "/work/shop", "source": "cli"} | header)

    def add(self, envelope, **payload):
        self.second += 1
        stamp = datetime.fromtimestamp(START + self.second, UTC).isoformat()
        self.lines.append({"timestamp": stamp, "type": envelope, "payload": payload})
        return self

    def event(self, kind, **fields):
        return self.add("event_msg", type=kind, **fields)

    def message(self, role, *texts):
        return self.add(
            "response_item", type="message", role=role, content=[{"text": text} for text in texts]
        )

    def turn(self, prompt, reply):
        self.add("turn_context", turn_id=uuid7(self.second), model="gpt-test", cwd="/work/shop")
        self.message("user", prompt).event("user_message", message=prompt)
        return self.event("agent_message", message=reply).message("assistant", reply)

    def call(self, name, arguments, call_id="c1"):
        if isinstance(arguments, str):
            return self.add(
                "response_item", type="custom_tool_call", name=name, call_id=call_id, input=arguments
            )
        return self.add(
            "response_item", type="function_call", name=name, call_id=call_id, arguments=json.dumps(arguments)
        )

    def output(self, output, call_id="c1"):
        return self.add("response_item", type="function_call_output", call_id=call_id, output=output)

    def tokens(self, total):
        last = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5}
        return self.event(
            "token_count", info={"total_token_usage": {"input_tokens": total}, "last_token_usage": last}
        )

    def read(self):
        return read(write_lines(self.path, self.lines))


def spawned_by(parent, depth=1):
    return {"subagent": {"thread_spawn": {"parent_thread_id": parent.id, "depth": depth}}}


@pytest.fixture
def rollout(tmp_path):
    return Rollout(tmp_path)


def test_the_header_loses_its_credentials(tmp_path):
    git = {"branch": "main", "repository_url": "https://ada:" + "hunter2@example.com/shop.git"}
    found = Rollout(tmp_path, git=git).turn("hi", "Hello.").read()
    assert (found.session.agent, found.session.cwd, found.session.branch) == ("codex", "/work/shop", "main")
    assert found.session.remote == "https://example.com/shop.git"
    assert "hunter2" not in json.dumps(found.state)


def test_each_message_is_kept_once_and_injected_ones_never(rollout):
    rollout.message("developer", "rules").message("user", "# AGENTS.md instructions for /work\nbe brief")
    rollout.message("user", "<environment_context>\n<cwd>/work/shop</cwd>\n</environment_context>")
    rollout.turn("# Open tabs:\na.py\n## My request for Codex:\nyes", "Done.").turn("yes", "Done.")
    found = rollout.message("user", "Warning: something that Codex added").read()
    assert found.texts("prompt", "reply") == ["yes", "Done.", "yes", "Done."]


def test_the_paginated_layout(rollout):
    rollout.message("user", "hi").event(
        "item_completed", item={"type": "UserMessage", "content": [{"text": "hi"}]}
    )
    rollout.event("item_completed", item={"type": "Plan", "text": "Step one"})
    rollout.event("item_completed", item={"type": "AgentMessage", "content": [{"text": "Here."}]})
    found = rollout.message("assistant", "Here.\n<proposed_plan>\nStep one\n</proposed_plan>").read()
    assert found.texts("prompt", "action", "reply") == ["hi", "Step one", "Here."]


def test_the_oldest_layout(tmp_path):
    def said(role, text):
        return {"type": "message", "id": None, "role": role, "content": [{"text": text}]}

    lines = [{"id": uuid7(0), "timestamp": "2026-03-02T09:00:00Z"}, {"record_type": "state"}]
    lines += [said("user", "<environment_context><cwd>/work/old</cwd></environment_context>")]
    lines += [said("user", "yes"), said("assistant", "Done.")] * 2
    found = read(write_lines(tmp_path / "old.jsonl", lines))
    assert (found.session.id, found.session.cwd) == (uuid7(0), "/work/old")
    assert [(event.text, event.at) for event in found.merged.values()] == [
        ("yes", START),
        ("Done.", START),
    ] * 2


@pytest.mark.parametrize(
    ("name", "arguments", "output", "expected"),
    [
        (
            "shell",
            {"command": ["bash", "-lc", "make"]},
            '{"output":"no","metadata":{"exit_code":2}}',
            ("failed", "no"),
        ),
        ("shell_command", {"command": "make"}, "Exit code: 0\nWall time: 1\nOutput:\nbuilt", ("ok", "built")),
        (
            "exec_command",
            {"cmd": "make"},
            "Chunk ID: 1\nProcess exited with code 1\nOutput:\nno",
            ("failed", "no"),
        ),
        ("exec_command", {"cmd": "make"}, "exec command rejected by user", ("refused", "")),
        (
            "exec",
            'await tools.exec_command({cmd:"make"})',
            [{"text": "Script failed\nOutput:\nno"}],
            ("failed", "no"),
        ),
    ],
)
def test_commands_of_every_age(rollout, name, arguments, output, expected):
    (action,) = rollout.call(name, arguments).output(output).read().actions
    assert (action.kind, action.target, (action.outcome, action.output)) == ("command", "make", expected)


def test_a_long_command_ends_in_a_later_poll(rollout):
    rollout.call("exec_command", {"cmd": "git commit -m Fix"})
    rollout.output("Chunk ID: 1\nProcess running with session ID 7\nOutput:\n")
    rollout.call("write_stdin", {"session_id": 7}, "c2")
    (action,) = (
        rollout.output("Chunk ID: 2\nProcess exited with code 0\nOutput:\n[main abc1234] Fix", "c2")
        .read()
        .actions
    )
    assert (action.outcome, action.subject, action.commit) == ("ok", "Fix", "abc1234")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("apply_patch", PATCH),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("exec", f"const patch = {json.dumps(PATCH)}; await tools.apply_patch(patch)"),
    ],
    ids=range(4),
)
def test_a_patch_is_one_edit_for_each_file(rollout, name, arguments):
    edits = rollout.call(name, arguments).output("Success.").read().of("action")
    assert [(each.action.target, each.action.outcome, each.text) for each in edits] == [
        ("/work/shop/README.md", "ok", "+# Shop"),
        ("/work/shop/src/cart.py", "ok", "-old\n+new"),
    ]


def test_what_codex_reports_of_a_script_is_not_counted_again(rollout):
    rollout.call("exec", f"await tools.exec_command({{cmd:'make'}}); await tools.apply_patch(`{PATCH}`)")
    ran = {"type": "CommandExecution", "id": "x", "command": ["sh", "-c", "make"], "exit_code": 2}
    changes = {"/work/shop/README.md": {"type": "add", "content": "# Shop\n"}}
    rollout.event("item_completed", item=ran).event(
        "patch_apply_end", call_id="y", success=True, changes=changes
    )
    found = rollout.output([{"text": "Script completed\nOutput:\n"}]).read()
    assert [action.outcome for action in found.actions] == ["failed", "ok", "ok"]


def test_tokens_count_when_the_total_moves(rollout):
    found = (
        rollout.turn("hi", "Hello.")
        .tokens(100)
        .tokens(100)
        .event("token_count", info=None)
        .tokens(200)
        .read()
    )
    assert [event.usage for event in found.of("usage")] == [Usage("gpt-test", 40, 5, 60)] * 2


@pytest.mark.parametrize("turn_ids", [True, False])
def test_a_fork_leaves_its_replay_to_its_parent(rollout, tmp_path, turn_ids):
    rollout.turn("first", "One.").tokens(100)
    fork = Rollout(tmp_path, 500, forked_from_id=rollout.id)
    fork.lines += [line | {"timestamp": fork.lines[0]["timestamp"]} for line in rollout.lines]
    fork.second += 10
    fork.turn("second", "Two.").tokens(100)
    for line in [] if turn_ids else fork.lines:
        line["payload"].pop("turn_id", None)
    found = fork.read()
    assert (found.session.id, found.session.forked_from) == (fork.id, rollout.id)
    assert [event.text for event in found.merged.values()] == ["second", "Two."]


def test_subagents_belong_to_the_session_at_the_top(rollout, tmp_path):
    child = Rollout(tmp_path, 10, source=spawned_by(rollout))
    child.read()
    grandchild = Rollout(tmp_path, 20, source=spawned_by(child, depth=2)).turn("look", "Found.")
    found = grandchild.read()
    assert (found.session.id, found.session.transcript) == (rollout.id, "")
    assert [(event.kind, event.thread) for event in found.merged.values()] == [
        ("brief", grandchild.id),
        ("reply", grandchild.id),
    ]


def test_a_subagents_answer_is_kept_only_where_its_own_file_is_missing(rollout, tmp_path):
    child = Rollout(tmp_path, 10, source=spawned_by(rollout))
    report = json.dumps({"agent_path": child.id, "status": {"completed": "Found."}})
    rollout.call("spawn_agent", {"message": "look"}).output(json.dumps({"agent_id": child.id}))
    found = rollout.message("user", f"<subagent_notification>{report}</subagent_notification>").read()
    assert (found.actions[0].subagent, found.texts("notice")) == (child.id, ["Found."])
    child.read()
    assert rollout.read().texts("notice") == []


def test_a_standalone_review_is_a_session_and_reads_as_prose(tmp_path):
    review = Rollout(
        tmp_path, source={"subagent": "review"}, parent_thread_id=uuid7(-1), originator="codex_exec"
    )
    verdict = {"findings": [{"title": "Race", "body": "Lock it."}], "overall_correctness": "no"}
    found = review.turn("Review main", json.dumps(verdict)).read()
    assert (found.session.id, found.texts("reply")[0].split()) == (review.id, ["Race", "Lock", "it."])


def test_an_archived_compressed_rollout_and_its_name(rollout, tmp_path):
    write_lines(
        tmp_path / "session_index.jsonl", [{"id": rollout.id, "thread_name": name} for name in ("A", "B")]
    )
    plain = rollout.turn("hi", "Hello.").read()
    packed = write_lines(tmp_path / "archived_sessions" / f"{rollout.path.name}.zst", [])
    packed.write_bytes(zstandard.compress(rollout.path.read_bytes()))
    assert read(packed).merged == plain.merged
    assert plain.texts("title") == ["B"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts=st.lists(st.integers(0, 4000), max_size=12))
def test_a_file_read_in_pieces_equals_one_read(tmp_path, cuts):
    parent = Rollout(tmp_path).turn("old", "Old.")
    fork = Rollout(tmp_path, 100, forked_from_id=parent.id)
    fork.lines += parent.lines
    fork.turn("go", "Going.").tokens(9).tokens(9).call("apply_patch", PATCH, "c0").output("Success.", "c0")
    fork.call("exec_command", {"cmd": "make"}).output(
        "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
    )
    fork.call("write_stdin", {"session_id": 7}, "c2").output("Exit code: 1\nOutput:\nno", "c2").event(
        "novelty"
    )
    assert fork.read() == read_as_it_grows(fork.path, cuts)


def test_a_review_is_titled_by_its_branch(memory, tmp_path):
    rollout = Rollout(tmp_path, git={"branch": "fix/cart"})
    rollout.turn("Review the code changes against the base branch 'main'. The merge base is abc.", "Fine.")
    memory.ingest.run([write_lines(rollout.path, rollout.lines)])
    assert memory.library.get(rollout.id).title == "Review fix/cart against main"


def test_a_goal_is_one_prompt_unless_the_model_set_it(tmp_path):
    context = (
        '<codex_internal_context source="goal">\n<objective>a &amp; b</objective>\n</codex_internal_context>'
    )
    rollout = (
        Rollout(tmp_path).event("thread_goal_updated", goal={"objective": "a & b"}).message("user", context)
    )
    rollout.event("thread_goal_updated", goal={"objective": "a & b", "status": "paused"})
    rollout.call("create_goal", {"objective": "mine"}).event(
        "thread_goal_updated", goal={"objective": "mine"}
    )
    assert read(write_lines(rollout.path, rollout.lines)).texts("prompt") == ["a & b"]


@pytest.mark.parametrize("header", [{}, {"parent_thread_id": uuid7(0)}])
def test_of_an_approval_review_only_the_tokens_count(tmp_path, header):
    review = Rollout(tmp_path, 9, source={"subagent": {"other": "guardian"}}, **header)
    found = read(write_lines(review.path, review.turn("Assess this", "allow").tokens(100).lines))
    assert (len(found.of("usage")), [each.text for each in found.merged.values() if each.text]) == (1, [])


def test_another_agents_message_is_not_the_assistants_reply(tmp_path):
    rollout = Rollout(tmp_path).add(
        "response_item", type="agent_message", author="/root/a", content="Found it"
    )
    assert read(write_lines(rollout.path, rollout.lines)).texts("notice") == ["Found it"]


def test_the_namespace_functions_is_none_and_own_tools_leave_no_text(tmp_path):
    rollout = Rollout(tmp_path).call("exec", "await tools.exec_command({cmd: 'make'})")
    rollout.call("exec", "await tools.mcp__engram__search_memory({query: 'queue'})", "c2").output(
        "hits", "c2"
    )
    for line in rollout.lines:
        line["payload"]["namespace"] = "functions"
    actions = read(write_lines(rollout.path, rollout.lines)).actions
    assert [(each.tool, each.target, each.output) for each in actions] == [
        ("exec_command", "make", ""),
        ("mcp__engram__search_memory", "", ""),
    ]


def test_a_name_that_is_given_after_the_last_turn_is_read(scratch_home, memory):
    rollout, names = Rollout(scratch_home / ".codex").turn("look", "Seen."), []
    write_lines(rollout.path, rollout.lines)
    for name in ("Zebra", "Mink", "Zebra"):
        names.append({"id": rollout.id, "thread_name": name})
        write_lines(scratch_home / ".codex/session_index.jsonl", names)
        memory.ingest.run()
        assert memory.library.find(rollout.id).title == name


def test_a_command_keeps_the_folder_that_is_passed_beside_it(engram, tmp_path):
    rollout = Rollout(tmp_path).turn("look around", "Done.")
    rollout.call("exec_command", {"cmd": "make report", "workdir": "/work/diary"}).output("a sad numbat")
    rollout.call("exec_command", {"cmd": "make test"}, "c2").output("a glad numbat", "c2").read()
    engram("ingest", rollout.path)
    folders = {each["command"]: each["folder"] for each in engram.json("commands")["commands"]}
    assert folders == {"make report": "/work/diary", "make test": "/work/shop"}

    engram("config", "set", "exclude.paths", "/work/diary")

    [hit] = [each["text"] for each in engram.json("recall", "numbat")["hits"] if "numbat" in each["text"]]
    assert "glad" in hit
