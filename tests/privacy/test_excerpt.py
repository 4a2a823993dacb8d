import copy
import random
import string

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.ingest.excerpt import Sanitizer
from engram_store.model.records import Action, Event, Question
from engram_store.redact.redactor import Redactor
from engram_store.sources.actions import diff_call, edit_call


def noise(length, seed=0):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


BODY = noise(36)
TOKEN = "ghp" + "_" + BODY
LOG = "".join(f"step {number} of the build went well\n" for number in range(500))


def clean(event):
    return Sanitizer(Redactor()).clean(event)


def output(text, outcome="ok"):
    return clean(Event("k", "action", action=Action(output=text, outcome=outcome))).action.output


def test_every_text_field_is_redacted():
    action = Action(
        target=TOKEN,
        subject=TOKEN,
        output=TOKEN,
        feedback=TOKEN,
        questions=(Question(TOKEN, (TOKEN,), (TOKEN,)),),
        answers=((TOKEN, TOKEN),),
    )
    stored = msgspec.json.encode(clean(Event("k", "action", text=TOKEN, label=TOKEN, action=action))).decode()
    assert stored.count("[redacted:github-token]") == 11
    assert BODY not in stored


def test_an_escape_cannot_hide_a_secret():
    text = f"{TOKEN[:2]}\x1b[1m{TOKEN[2:12]}\x00{TOKEN[12:]}"
    assert clean(Event("k", "prompt", text=text)).text == "[redacted:github-token]"


@pytest.mark.parametrize(
    ("kind", "action", "least", "most"),
    [
        ("prompt", None, len(LOG), len(LOG)),
        ("action", Action(kind="plan"), len(LOG), len(LOG)),
        ("action", Action(kind="edit"), len(LOG), len(LOG)),
        ("unknown", None, 1_800, 2_001),
        ("notice", None, 800, 1_001),
        ("title", None, 150, 200),
    ],
)
def test_text_is_bounded_by_its_kind(kind, action, least, most):
    assert least <= len(clean(Event("k", kind, text=LOG, action=action)).text) <= most


def test_a_huge_edit_is_cut_at_its_limit():
    edit = clean(Event("k", "action", text=LOG * 10, action=Action(kind="edit")))
    assert 99_000 <= len(edit.text) <= 100_001


def test_long_output_keeps_its_two_ends():
    lines = output(LOG).split("\n")
    assert (lines[0], lines[-1]) == ("step 0 of the build went well", "step 499 of the build went well")
    assert set(lines) - set(LOG.split("\n")) == {"…"}
    assert 500 < len(output(LOG)) <= 600


def test_a_failure_keeps_the_errors_in_its_middle():
    kept = output(f"{LOG}ValueError: no such cart\n{LOG}FAILED test_cart.py::test_add\n{LOG}", "failed")
    assert "\n…\nValueError: no such cart\n…\nFAILED test_cart.py::test_add\n…\n" in kept
    assert len(kept) <= 1_500


def test_a_huge_output_keeps_its_last_line():
    assert output(LOG * 100 + "3 passed").endswith("went well\n3 passed")


@pytest.mark.parametrize("offset", [*range(330, 640, 23), *range(99_960, 100_010, 9)])
def test_no_cut_leaves_part_of_a_secret(offset):
    for text in (f"{'.' * offset}{TOKEN}{'.' * 200_000}", f"{'.' * 200_000}{TOKEN}\n{'.' * offset}"):
        assert BODY[:6] not in output(text)
        assert BODY[-6:] not in output(text)


def test_a_secret_at_the_edge_of_a_window_that_redaction_shrinks():
    huge = "ghp" + "_" + noise(99_980, seed=1)
    assert BODY[:6] not in output(f"{huge} {TOKEN} {LOG * 20}")


@pytest.mark.parametrize("before", ["", LOG, LOG * 20], ids=len)
def test_no_line_of_a_private_key_survives(before):
    lines = [noise(64, seed) for seed in range(50)]
    kept = output(before + "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "\n".join(lines), "failed")
    assert not any(line[:12] in kept for line in lines)


def test_an_answer_is_redacted_with_its_question():
    answers = (
        ("What is the staging password?", "Summer2024!"),
        ("Where do secrets go?", "Vault"),
        ("Id?", "a1b2c3"),
    )
    stored = clean(Event("k", "action", action=Action(answers=answers))).action.answers
    assert [answer for _, answer in stored] == ["[redacted:password]", "Vault", "a1b2c3"]


def stored_edit(call, patterns=()):
    action, text = call
    event = Sanitizer(Redactor(patterns)).clean(Event("k", "action", text=text, action=action))
    assert event.action.unabridged == ()
    return event.text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_is_redacted_with_its_unchanged_lines(newline):
    before = f"- name: DB_PASSWORD{newline}  value: swordfish{newline}  replicas: 1"
    after = before.replace("swordfish", "Qw7rt5YuP3").replace(": 1", ": 2")
    assert stored_edit(edit_call("Edit", "k.yaml", [("a", "b"), (before, after)])).split("\n") == [
        *("-a", "+b"),
        *("-  value: [redacted:secret]", "-  replicas: 1"),
        *("+  value: [redacted:secret]", "+  replicas: 2"),
    ]


def test_a_patch_is_redacted_with_its_context_lines():
    hunks = "@@ env:\n - name: DB_PASSWORD\n-  value: swordfish\n+  value: Qw7rt5YuP3\n - name: PORT"
    stored = stored_edit(diff_call("apply_patch", "k.yaml", hunks))
    assert stored == "-  value: [redacted:secret]\n+  value: [redacted:secret]"


def test_a_changed_line_in_the_middle_of_a_private_key_goes():
    key = (
        "-----BEGIN PRIVATE" + f" KEY-----\n{noise(64)}\n{{}}\n{noise(64, 1)}\n-----END PRIVATE" + " KEY-----"
    )
    call = edit_call("Edit", "key.pem", [(key.format(noise(64, 2)), key.format(noise(64, 3)))])
    assert stored_edit(call) == "-[redacted:private-key]\n+[redacted:private-key]"


def test_user_patterns_see_the_whole_edit():
    call = edit_call("Write", "doors.txt", [("door:\n1234", "door:\n5678")])
    assert stored_edit(call, [r"^door:\n(?P<secret>\d+)"]) == "-[redacted:custom]\n+[redacted:custom]"


PIECES = [TOKEN, "password = f(x)", "\n", " ", "error: no\n", "\x1b[0m", "word " * 90, "x" * 700, LOG[:900]]


@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.sampled_from(["title", "notice", "action"]),
    st.sampled_from(["ok", "failed"]),
)
def test_cleaning_twice_is_cleaning_once(text, kind, outcome):
    action = Action(kind="edit", target=text, output=text, outcome=outcome)
    once = clean(Event("k", kind, text=text, label=text, action=action))
    assert clean(copy.deepcopy(once)) == once
