import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import asdict

from engram_store.decisions.finder import DecisionFinder
from engram_store.decisions.warnings import rejection_warnings
from engram_store.model.decisions import Decision
from engram_store.model.events import event_text
from engram_store.model.records import Action, Event, Question
from engram_store.model.refs import Ref

OFFER = """There are three ways to keep the carts:

1. **Signed cookies**: no server state, but they hold 4 KB at most.
2. **A carts table**: one more migration.
3. **Memcached**: quick, but carts vanish on a restart.

My recommendation is **option 2** — it survives restarts. Which do you prefer?"""


def prompt(text):
    return Event("", "prompt", text=text)


def reply(text, thread=""):
    return Event("", "reply", text=text, thread=thread)


def action(kind, text="", **fields):
    return Event("", "action", text=text, action=Action("Tool", kind, **{"outcome": "ok"} | fields))


def edit():
    return action("edit", target="/work/shop/cart.py")


def commit(subject, body="", sha="4f2a9c1"):
    command = f'git commit -m "{subject}\n\n{body}"'
    return action("git", target=command, subject=subject, commit=sha, git=("commit",))


def question(text, options, answer):
    return action("question", questions=(Question(text, options),), answers=((text, answer),))


def find(*events):
    finder = DecisionFinder("session")
    for number, event in enumerate(events):
        event.key, event.at = f"k{number}", number + 1
        finder.add(event)
    return finder.findings()


def parts(finding):
    return finding.chosen, [each.option for each in finding.rejected], finding.reason


@pytest.mark.parametrize(
    ("said", "chosen", "rejected", "reason"),
    [
        (
            "Let's use Vite instead of webpack, because it starts faster.",
            "Use Vite",
            ["webpack"],
            "it starts faster",
        ),
        ("ok so let’s go with pnpm rather than npm or yarn", "Go with pnpm", ["npm", "yarn"], ""),
        (
            "We decided to use Caddy over nginx since it renews certificates.",
            "Use Caddy",
            ["nginx"],
            "it renews certificates",
        ),
        ("Since it is SQLite, let's turn on WAL instead of a lock.", "Turn on WAL", ["lock"], "it is SQLite"),
        ("Use tabs, not spaces.", "Use tabs", ["spaces"], ""),
        ("Don't use Moment, use date-fns.", "Use date-fns", ["Moment"], ""),
        ("Instead of polling, let's use webhooks.", "Use webhooks", ["polling"], ""),
        ("Let's switch the cache from Redis to Valkey.", "Switch the cache to Valkey", ["Redis"], ""),
        (
            "We're going with Stripe, not Adyen. It has the better docs.",
            "Use Stripe",
            ["Adyen"],
            "It has the better docs",
        ),
        ("The CDN is slow, so let's keep the fonts local", "Keep the fonts local", [], "The CDN is slow"),
        ("Since we run on ARM, let's use Debian images.", "Use Debian images", [], "we run on ARM"),
        ("We won't use Kafka because nobody can run it.", "Do not use Kafka", ["Kafka"], "nobody can run it"),
        ("From now on, always use uv for installs, and commit it", "Always use uv for installs", [], ""),
    ],
)
def test_a_commitment_is_taken_apart(said, chosen, rejected, reason):
    [found] = find(prompt(said))
    assert parts(found) == (chosen, rejected, reason)
    assert found.stated_by == "person"


@pytest.mark.parametrize(
    "said",
    [
        "Why does it return None instead of raising?",
        "The parser returns a list instead of a tuple.",
        "What if we use Redis instead of SQLite?",
        "If we had more users, let's say, we should use Postgres.",
        "ok, let's commit and open a PR",
        "let's check the logs first",
        "Let's keep going",
        "Don't use any tools.",
        "> Let's use Mongo instead of Postgres\n\nwho wrote this?",
        "Explain this:\n```\n# let's use a set instead of a list\n```",
        "We should use the new client, right?",
    ],
)
def test_talk_is_no_decision(said):
    assert find(prompt(said), reply("Done."), edit()) == []


def test_a_suggestion_counts_once_it_is_acted_on():
    asked = "Could we use a heap instead of sorting each time?"
    assert find(prompt(asked), reply("It would not be faster."), prompt("ok")) == []
    assert parts(*find(prompt(asked), edit())) == ("Use a heap", ["sorting each time"], "")


@pytest.mark.parametrize(
    ("said", "chosen", "rejected", "reason"),
    [
        ("drop the v1 endpoint, nobody uses it", "Drop the v1 endpoint", ["v1 endpoint"], "nobody uses it"),
        ("please don't change the public API", "Do not change the public API", ["change the public API"], ""),
        ("I think it should be a flag, not an env var", "It should be a flag", ["env var"], ""),
        ("we can skip tags for now", "Skip tags for now", ["tags"], ""),
        ("don't hard delete, archive the carts instead", "Archive the carts", ["hard delete"], ""),
        ("make 30s the default", "Make 30s the default", [], ""),
        ("could we not keep the header sticky?", "Keep the header sticky", [], ""),
    ],
)
def test_a_terse_order_counts_once_it_is_acted_on(said, chosen, rejected, reason):
    assert parts(*find(prompt(said), edit())) == (chosen, rejected, reason)


@pytest.mark.parametrize(
    ("said", "chosen", "rejected"),
    [
        ("I'll use a mutex rather than a channel.", "Use a mutex", ["channel"]),
        ("Rather than adding a flag, I'll detect the TTY.", "Detect the TTY", ["adding a flag"]),
        (
            "I’m dropping the Redis lock, because one process is enough.",
            "Drop the Redis lock",
            ["Redis lock"],
        ),
        ("The safer fix is to stream the rows instead of loading them.", "Stream the rows", ["loading them"]),
    ],
)
def test_a_course_announced_in_passing_needs_its_edit(said, chosen, rejected):
    announced = reply(f"Two workers can get here at once. {said}")
    assert find(announced) == []
    [found] = find(announced, reply("Editing now."), edit())
    assert (*parts(found)[:2], found.stated_by) == (chosen, rejected, "assistant")


@pytest.mark.parametrize(
    "said",
    [
        "I'm checking the logs rather than guessing at what went wrong there.",
        "I'm changing the test fixture instead of touching the implementation.",
        "I'm removing the unused import so the package builds once more.",
        "I left the untracked folders alone because they are not part of this.",
    ],
)
def test_talk_about_the_work_is_no_decision(said):
    assert find(reply(said), edit()) == []


def test_a_commit_rewords_the_remark_that_it_carries_out_and_keeps_its_id():
    remark = reply(
        "Two workers can get here at once. I'll use a mutex around the cart cache rather than a channel."
    )
    [early] = find(remark, edit())
    [found] = find(remark, edit(), commit("Use a mutex for the cart cache"))
    assert (found.id, *parts(found)[:2]) == (early.id, "Use a mutex for the cart cache", ["channel"])


def test_suggestions_skipped_together_are_one_decision():
    [found] = find(
        reply(
            "Skipped:\n- Merging the two parsers — it would touch every caller\n"
            "- A generic retry helper (speculative, one caller today)\n- The nil check — false positive"
        )
    )
    assert found.chosen == "Skip merging the two parsers; skip a generic retry helper"
    assert [each.concern for each in found.rejected] == [
        "it would touch every caller",
        "speculative, one caller today",
    ]


def test_a_commitment_is_found_deep_in_a_long_prompt():
    [found] = find(prompt("Some background. " * 150 + "Let's use Hugo rather than Gatsby."))
    assert found.quote.startswith("Let's use Hugo")


@pytest.mark.parametrize("answer", ["2", "do 2", "option 2 please", "the second one", "yes"])
def test_a_pick_is_resolved_against_the_offer(answer):
    [found] = find(reply(OFFER), prompt(answer))
    assert parts(found) == (
        "A carts table: one more migration",
        ["Signed cookies", "Memcached"],
        "it survives restarts",
    )
    assert [each.concern for each in found.rejected] == [
        "they hold 4 KB at most",
        "carts vanish on a restart",
    ]
    assert found.quote == answer
    shown = " ".join(each.text for each in found.excerpts)
    assert all(words in shown for words in ("Signed cookies", "Memcached", "it survives restarts"))


def test_an_option_picked_by_name_does_not_borrow_the_reason_for_another():
    [found] = find(reply(OFFER), prompt("let's go with signed cookies"))
    assert parts(found) == ("Go with signed cookies", ["A carts table", "Memcached"], "")


def test_a_pick_from_a_list_without_labels():
    [found] = find(reply("Mail is next. Your options:\n- Postmark\n- SES"), prompt("let's do Postmark"))
    assert parts(found)[:2] == ("Postmark", ["SES"])


def test_a_bare_instead_turns_down_the_last_choice():
    _, found = find(prompt("let's use Sentry for errors"), prompt("actually no, let's use Rollbar instead"))
    assert (*parts(found), found.subject) == ("Use Rollbar for errors", ["Sentry"], "", "errors")


def test_the_prompt_after_a_refusal_turns_down_what_was_refused():
    plan = action("plan", "# Rewrite the importer in Rust", outcome="refused")
    [found] = find(plan, prompt("No, let's keep Python because nobody knows Rust"))
    assert parts(found) == ("Keep Python", ["Rewrite the importer in Rust"], "nobody knows Rust")
    install = action("command", target="npm install axios", outcome="refused")
    [found] = find(install, prompt("no, use fetch, we don't want another dependency"))
    assert parts(found) == ("Use fetch", ["npm install axios"], "we don't want another dependency")


def test_a_requirement_counts_when_the_assistant_assents():
    design = reply("Every sync will send the whole cart.")
    said = prompt("that is wasteful. we only need the lines changed in the last minute")
    assert find(design, said, reply("Let me look."), prompt("ok")) == []
    [found] = find(design, said, reply("Ah, you're right."))
    assert (found.chosen, found.quote) == ("We only need the lines changed in the last minute", said.text)


def test_a_rewound_turn_decides_nothing():
    assert find(Event("", "prompt", text="Let's use Redis instead of Memcached.", undone=True)) == []


def test_code_keeps_its_stars():
    [found] = find(prompt("Let's use 2**16 buckets instead of `2**8`, because **keys** collide."))
    assert parts(found) == ("Use 2**16 buckets", ["2**8"], "keys collide")


def test_a_version_alone_is_not_a_decision():
    assert find(reply("I picked v0.52.0 because it is the first that clears the alerts.")) == []


def test_a_long_session_keeps_its_latest_decisions():
    found = find(*(prompt(f"Let's use Tool{number} for job{number}.") for number in range(600)))
    assert found[-1].chosen == "Use Tool599 for job599"


def test_a_stored_finder_goes_on_where_it_stopped():
    events = [reply(OFFER), prompt("2"), edit(), prompt("Let's use argon2 for passwords."), reply("Sure?")]
    events += [prompt("yes"), edit(), commit("Hash passwords with argon2")]
    expected, finder = find(*events), DecisionFinder("session")
    for event in events:
        finder.findings()
        finder = msgpack.decode(msgpack.encode(finder), type=DecisionFinder)
        finder.add(event)
    assert finder.findings() == expected
    assert len(expected) == 2


@pytest.mark.parametrize(
    "said",
    [
        "the checkout page is blank again",
        "checkout fails with a timeout error",
        "what about the carts of guest users?",
        "we lost the navigation section somehow",
        "isnt your second draft basically my first",
        "Never mind!",
        "> carts should expire after a week",
        "ok, commit and push the branch",
        "Use your todo_list tool to create three items for the checkout",
    ],
)
def test_assent_makes_no_decision_of_a_report_or_a_question(said):
    assert find(reply("Done."), prompt(said), reply("You're right."), edit()) == []


def test_a_list_of_steps_is_no_offer():
    assert find(reply("I did this:\n1. Read the config\n2. Fixed the port"), prompt("2")) == []


def test_answered_questions():
    asked = question("Which queue?", ("SQLite (Recommended)", "Redis"), "SQLite (Recommended)")
    errand = question("What now?", ("Commit and push", "Open a PR"), "Open a PR")
    fact = question("Did it fail in CI?", ("In CI", "Locally"), "In CI")
    [found] = find(asked, errand, fact)
    assert (*parts(found), found.subject) == ("SQLite", ["Redis"], "", "Which queue?")


def test_a_rejected_option_is_known_again_by_its_description():
    told = ("Render thumbnails on upload", "Resize images lazily inside the request handler")
    asked = Question("When are thumbnails made?", ("Eager", "Late"), told)
    [found] = find(action("question", questions=(asked,), answers=((asked.text, "Eager"),)))
    decisions = [Decision(**asdict(found))]
    assert [
        each.rejected for each in rejection_warnings("Resize images in the request handler", decisions)
    ] == ["Late"]
    assert rejection_warnings("Render thumbnails on upload", decisions) == []


def test_a_refusal_turns_down_what_was_tried():
    refused = action(
        "command", target="pip install flask", outcome="refused", feedback="no, stay with Django"
    )
    [found] = find(refused, action("command", target="rm -r build", outcome="refused"))
    assert (*parts(found), found.signal) == ("Stay with Django", ["pip install flask"], "", "refusal")


def test_plans_approved_and_declined():
    plan = "# Plan: Move sessions into Postgres\n\n## Context\n\nFiles get lost on deploys.\n"
    assert parts(*find(action("plan", plan))) == (
        "Move sessions into Postgres",
        [],
        "Files get lost on deploys",
    )
    assert parts(*find(action("plan", plan, outcome="refused")))[1] == ["Move sessions into Postgres"]
    [sent_back] = find(action("plan", plan, outcome="refused"), action("plan", plan))
    assert not sent_back.rejected


def test_what_the_assistant_leaves_undone_is_its_own():
    said = "All done. I deliberately did not use a regex because the quotes nest."
    [found] = find(reply(said), reply(said.replace("regex", "parser"), thread="subagent"))
    assert (*parts(found), found.stated_by) == (
        "Do not use a regex",
        ["regex"],
        "the quotes nest",
        "assistant",
    )


def test_advice_needs_a_yes_and_work():
    advice = "I recommend storing prices as integer cents, because floats round badly."
    assert find(reply(advice), prompt("hmm"), edit()) == []
    [found] = find(reply(advice), prompt("yes, do it"), edit())
    assert (found.signal, found.reason) == ("agreement", "floats round badly")


def test_only_a_commit_that_changes_course_is_a_decision():
    body = "The importer loaded the whole file, so large uploads ran out of memory."
    [found] = find(
        commit("Fix typo in docs"), commit("Add a logout button"), commit("csv: stream rows on import", body)
    )
    assert parts(found) == (
        "Stream rows on import",
        ["The importer loaded the whole file"],
        "large uploads ran out of memory",
    )
    assert found.rejected[0].is_old_behaviour


def test_outcomes_follow_a_decision_and_its_commit_is_not_a_second_one():
    [found] = find(
        prompt("Let's use argon2 for passwords."),
        edit(),
        action("command", target="pytest -q", outcome="failed"),
        action("command", target="pytest -q"),
        reply("Passwords now use argon2 instead of bcrypt."),
        commit("Hash passwords with argon2"),
        action("git", target="git revert --no-edit HEAD", git=("revert",)),
    )
    assert [each.kind for each in found.outcomes] == ["tests passed", "committed", "reverted"]
    assert parts(found)[1] == ["bcrypt"]


PIECES = [
    "let's use ",
    "I chose ",
    "X",
    " instead of ",
    " because ",
    "\n",
    "1. ",
    "**",
    "(a) ",
    "İ",
    ". ",
    "?",
    "yes",
    "Skipped:\n- ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=25).map("".join)


@given(TEXTS, TEXTS)
def test_a_quote_is_always_the_words_at_its_ref(one, other):
    refusal = action("plan", one, outcome="refused", feedback=other)
    events = [
        reply(one),
        prompt(other),
        edit(),
        refusal,
        question(one, (one, other), other),
        commit(one, other),
    ]
    for found in find(*events):
        ref = Ref.parse(found.ref)
        assert event_text(events[int(ref.anchor[1:])])[ref.start : ref.end] == found.quote
        assert len(found.quote) <= 400
        for excerpt in found.excerpts:
            ref = Ref.parse(excerpt.ref)
            assert event_text(events[int(ref.anchor[1:])])[ref.start : ref.end] == excerpt.text


def test_in_talk_about_a_design_assent_takes_the_place_of_an_edit():
    said = prompt("The scheduler must not depend on the mail client.")
    assert find(said, reply("It does so today.")) == []
    assert find(said, reply("You're right, I'll redraw it."))[0].stated_by == "person"
    assert find(prompt("could we use Docker?"), reply("Yes, that is possible.")) == []
