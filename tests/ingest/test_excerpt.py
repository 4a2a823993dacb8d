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
        ("action", Action(kind="edit"), 1_000, 1_201),
        ("unknown", None, 1_800, 2_001),
        ("notice", None, 800, 1_001),
        ("title", None, 150, 200),
    ],
)
def test_text_is_bounded_by_its_kind(kind, action, least, most):
    assert least <= len(clean(Event("k", kind, text=LOG, action=action)).text) <= most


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
