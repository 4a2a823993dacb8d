from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from engram_store.recall.question import MOST_WORDS, read_question

WEDNESDAY = date(2026, 3, 11)


def test_a_period_is_no_part_of_the_subject():
    question = read_question("the outage last week", WEDNESDAY)
    assert question.period.first == date(2026, 3, 2)
    assert [word.key for word in question.words] == ["outage"]


def test_a_capital_marks_a_name_but_not_at_the_start():
    words = read_question("Wombats in Tasmania? Numbats too. GDPR applies", WEDNESDAY).words
    assert [word.text for word in words if word.is_name] == ["Tasmania", "GDPR"]


@given(st.text())
def test_any_text_is_a_question(text):
    question = read_question(text, WEDNESDAY)
    assert len(question.words) <= MOST_WORDS
    assert {word.key for word in question.words} <= set(question.tokens)
