from engram_tui.ui.clipboard import copy_with_tool


def test_the_systems_tool_is_used_except_over_ssh(programs, monkeypatch):
    for name in ("pbcopy", "clip", "wl-copy", "xclip"):
        programs.install(name, then="sys.stdin.buffer.read()")
    monkeypatch.setenv("SSH_CONNECTION", "elsewhere")
    copy_with_tool("text")
    assert programs.calls == []
    monkeypatch.delenv("SSH_CONNECTION")
    copy_with_tool("text")
    assert len(programs.calls) == 1
