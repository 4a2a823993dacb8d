import pytest

from tests.support.transcripts import Transcript

SONNET = "claude-sonnet-4-5-20250929"  # $3 in, $15 out, $0.30 cache read, $3.75 cache write; more past 200k


def spend(transcript, model=SONNET, **usage):
    transcript.reply("Done.", model=model).records[-1]["message"]["usage"] = usage
    return transcript


def costs(engram, *options):
    return {row["key"]: row["cost"] for row in engram.json("usage", *options)["rows"]}


def test_each_kind_of_token_has_its_price_and_a_fork_counts_once(engram, projects):
    session = Transcript(projects).prompt("go")
    spend(session, input_tokens=100_000, output_tokens=10_000)
    spend(session.on("2026-03-03"), cache_read_input_tokens=100_000)
    hour = {"ephemeral_1h_input_tokens": 40_000}
    spend(session.on("2026-04-01"), cache_creation_input_tokens=100_000, cache_creation=hour)
    session.save().fork().prompt("again").save()
    engram("ingest")
    by_day = {"2026-03-02": 0.45, "2026-03-03": 0.03, "2026-04-01": 0.225 + 0.24}
    assert costs(engram, "--by", "day") == pytest.approx(by_day)
    assert costs(engram) == pytest.approx({"2026-03": 0.48, "2026-04": 0.465})
    assert costs(engram, "--by", "project", "--until", "2026-03-02") == pytest.approx({"shop": 0.45})
    assert "API list prices" in engram("usage").out


def test_the_long_context_rate_follows_each_request(engram, projects):
    session = Transcript(projects).prompt("go")
    for size in (150_000, 150_000, 250_000):
        spend(session, input_tokens=size)
    session.save()
    engram("ingest")
    assert costs(engram, "--by", "agent") == pytest.approx({"claude": 0.9 + 1.5})


def test_an_unknown_model_is_unpriced_until_the_config_prices_it(engram, projects):
    session = spend(Transcript(projects).prompt("go"), output_tokens=100_000)
    spend(session, "house-1.5", input_tokens=1000, output_tokens=100_000).save()
    engram("ingest")
    assert costs(engram, "--by", "model") == {SONNET: 1.5, "house-1.5": None}
    assert "$1.50+" in engram("usage").out
    engram("config", "set", "prices.house-1.5.input", "0")
    engram("config", "set", "prices.house-1.5.output", "2.5")
    engram("config", "set", f"prices.{SONNET}.output", "10")
    assert costs(engram, "--by", "model") == {SONNET: 1.0, "house-1.5": 0.25}
    assert "prices" in engram.refusal("config", "set", "prices.house-1.5.input", "cheap")


def test_a_model_is_priced_under_a_reseller_s_name(engram, projects):
    prices = {f"us.anthropic.{SONNET}-v1:0": 0.33, "anthropic/claude-sonnet-4.5": 0.3}
    for model in prices:
        spend(Transcript(projects).prompt("go"), model, input_tokens=100_000).save()
    engram("ingest")
    assert costs(engram, "--by", "model") == pytest.approx(prices)


def test_a_bad_period_gets_one_line(engram):
    assert "is not a time" in engram.refusal("usage", "--since", "whenever")
    assert "before it starts" in engram.refusal("usage", "--since", "2026-05", "--until", "2026-03")
