import asyncio
import json
import socket
import tomllib
from pathlib import Path

import pytest

from engram_store.model.settings import MODEL_AGENTS, ModelSettings
from engram_tui.llm.choice import chosen_model
from engram_tui.llm.clients import CLIENTS
from engram_tui.llm.model import ChatMessage, ModelError, Request

ANSWER = "The job queue stays in SQLite [1]."


async def complete(name, text="hello", on_text=lambda _: None, **settings):
    model = chosen_model(ModelSettings(agent=name, **settings))
    return await model.complete(
        Request([ChatMessage("system", "Be brief."), ChatMessage("user", text)]), on_text
    )


def test_the_settings_know_every_client(engram):
    assert tuple(client.name for client in CLIENTS) == MODEL_AGENTS
    assert "one of claude, codex, gemini" in engram.refusal("config", "set", "llm.agent", "clod")


@pytest.mark.parametrize("name", MODEL_AGENTS)
async def test_a_client_answers_in_an_empty_folder_that_is_then_removed(clients, name):
    clients.install(name, ANSWER)
    shown = []
    completion = await complete(name, "/hello", shown.append)
    assert (completion.text, completion.input_tokens, completion.output_tokens) == (ANSWER, 100, 20)
    assert shown == (["The job queue stays in S", ANSWER] if name == "claude" else [ANSWER])
    [seen] = clients.seen
    assert seen["files"]["instructions"] == "Be brief."
    assert "/hello" in seen["prompt"][1:]
    assert "hello" not in str(seen["arguments"])
    assert not seen["in_folder"]
    assert not Path(seen["folder"]).parent.exists()


async def test_claude_runs_without_tools_attachments_or_a_transcript(clients):
    clients.install("claude", "OK")
    await complete("claude", agent_model="sonnet")
    [seen] = clients.seen
    arguments = seen["arguments"]
    assert arguments[arguments.index("--tools") + 1] == ""
    assert {"--safe-mode", "--no-session-persistence", "--model=sonnet"} <= set(arguments)
    assert seen["variables"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"


@pytest.mark.parametrize(("name", "sign", "twin"), [("gemini", "@", "＠"), ("codex", "$", "＄")])
async def test_quoted_text_cannot_attach_a_file_and_is_quoted_back_as_it_was(clients, name, sign, twin):
    clients.install(name, f"It says {twin}deploy")
    assert (await complete(name, f"see {sign}deploy and \\{sign}deploy")).text == f"It says {sign}deploy"
    assert sign not in clients.seen[0]["prompt"]


async def test_codex_keeps_the_provider_and_hides_its_secrets(clients, scratch_home):
    (scratch_home / ".codex").mkdir()
    (scratch_home / ".codex/config.toml").write_text(
        'model = "m"\nmodel_provider = "own"\n[mcp_servers.x]\ncommand = "wombat"\n[model_providers.own]\n'
        'base_url = "http://127.0.0.1:1/v1"\nexperimental_bearer_token = "swordfish"\n'
        'http_headers = {"X-Key" = "marlin"}\n',
        encoding="utf-8",
    )
    clients.install("codex", "OK")
    await complete("codex")
    [seen] = clients.seen
    given = tomllib.loads("\n".join(each for each in seen["arguments"] if "=" in each))
    provider = given["model_providers"][given["model_provider"]]
    assert (given["model"], provider["base_url"]) == ("m", "http://127.0.0.1:1/v1")
    assert seen["variables"][provider["env_key"]] == "swordfish"
    assert seen["variables"][provider["env_http_headers"]["X-Key"]] == "marlin"
    assert not any(word in str(seen["arguments"]) for word in ("swordfish", "marlin", "wombat"))
    assert given["features"]["hooks"] is given["features"]["shell_tool"] is False
    assert {"--ephemeral", "--ignore-user-config"} <= set(seen["arguments"])


async def test_gemini_gets_a_home_with_the_login_and_nothing_else(clients, scratch_home):
    (home := scratch_home / ".gemini").mkdir()
    files = {
        "settings.json": '{"hooks": {}, // mine\n"security": {"auth": {"selectedType": "oauth-personal"}}}',
        "oauth_creds.json": "the login",
        "GEMINI.md": "instructions",
    }
    for name, text in files.items():
        (home / name).write_text(text, encoding="utf-8")
    clients.install("gemini", "OK")
    await complete("gemini")
    [seen] = clients.seen
    settings = json.loads(seen["files"]["settings.json"])
    assert (settings["security"]["auth"]["selectedType"], settings["tools"]) == (
        "oauth-personal",
        {"core": []},
    )
    assert "hooks" not in settings
    assert seen["files"]["oauth_creds.json"] == "the login"
    assert "GEMINI.md" not in seen["files"]
    assert not Path(seen["variables"]["GEMINI_CLI_HOME"]).exists()
    assert not Path(seen["variables"]["TMPDIR"]).exists()
    assert {each.name: each.read_text(encoding="utf-8") for each in home.iterdir()} == files


def claude_error(text):
    return {"events": [{"type": "result", "is_error": True, "result": text}]}


@pytest.mark.parametrize(
    ("name", "reply", "message"),
    [
        ("claude", claude_error("Not logged in · Please run /login"), "Sign in with `claude auth login`"),
        ("claude", claude_error("Prompt is too long"), "too long for Claude Code"),
        ("claude", {"stderr": "error: unknown option '--safe-mode'"}, "Update Claude Code"),
        (
            "codex",
            {"events": [{"type": "turn.failed", "error": {"message": '{"detail": "No"}'}}]},
            "failed: No. ",
        ),
        ("gemini", {"stderr": "you must specify the GEMINI_API_KEY\nUpdate it!"}, "GEMINI_API_KEY. Sign in"),
        ("gemini", {}, "it gave no answer"),
    ],
)
async def test_a_failure_is_told_in_the_clients_words(clients, name, reply, message):
    clients.install(name, reply)
    with pytest.raises(ModelError, match=message):
        await complete(name)


async def test_a_client_that_is_gone_is_named(clients):
    with pytest.raises(ModelError, match="`codex` is not on the PATH"):
        await complete("codex")


async def test_cancelling_ends_the_client_and_its_children(clients):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        clients.install("claude", {"text": "Well", "stall": listener.getsockname()[1]})
        request = asyncio.create_task(complete("claude"))
        child, _ = await asyncio.to_thread(listener.accept)
        with child:
            request.cancel()
            await asyncio.wait([request])
            child.settimeout(60)
            assert child.recv(1) == b""
    assert not Path(clients.seen[0]["folder"]).exists()


async def test_silence_times_out(clients):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        clients.install("claude", {"text": "Well", "stall": listener.getsockname()[1]})
        with pytest.raises(ModelError, match=r"silent for 0\.2 s"):
            await complete("claude", timeout=0.2)


def test_no_client_is_called_until_one_is_chosen(memory, clients, engram):
    clients.install("claude", ANSWER)
    assert not engram.json("ask", "where does the job queue live?")["model"]
    assert "engram config set llm.agent claude" in engram.refusal("enrich", "--yes")
    assert not clients.seen


def test_a_client_looks_things_up_through_its_replies(memory, clients, engram):
    asked = json.dumps({"look_up": "search_memory", "arguments": {"query": "Atom feed"}})
    clients.choose("codex", f"```json\n{asked}\n```", ANSWER)
    answer = engram.json("ask", "where does the job queue live?")
    assert (answer["answer"], answer["model"], answer["steps"]) == (
        ANSWER,
        "Codex",
        ["search memory: Atom feed"],
    )
    first, second = clients.seen
    assert "- search_memory(query*" in first["files"]["instructions"]
    assert "twenty posts" in second["prompt"]
    assert "twenty posts" not in first["prompt"]


def test_a_client_enriches(memory, clients, engram):
    clients.choose("claude", json.dumps({"title": "A written title", "summary": "A written summary."}))
    job = ("enrich", "--only", "summaries", "--project", "blog")
    assert "from the quota of the account" in engram(*job, ok=False).err
    assert engram.json(*job, "--yes")["made"] == {"summaries": 1}
    [seen] = clients.seen
    assert '"required":["title","summary"]' in seen["files"]["instructions"]
    assert "--model=haiku" in seen["arguments"]
