from engram_store.queries.cloud import EntityStats, rank_cloud
from engram_store.text.names import entity_key


def entity(name, shape="name", mentions=10, days=3, projects=1):
    return EntityStats(entity_key(name), name, shape, mentions, days, days, projects)


def cloud(*candidates, limit=0):
    return [each.name for each in rank_cloud(candidates, limit)]


def test_words_that_tell_nothing_are_left_out():
    noise = [entity(name, mentions=900, days=50) for name in ("PR", "CLI", "Next", "FF", "TestCartAdd")]
    assert cloud(*noise, entity("CartStore", "code", mentions=1, days=0)) == ["CartStore"]


def test_many_days_beat_many_mentions():
    assert cloud(entity("Celery", mentions=200, days=1), entity("Stripe", days=8)) == ["Stripe", "Celery"]


def test_a_name_that_every_project_uses_comes_later():
    assert cloud(entity("GitHub", projects=9), entity("Stripe")) == ["Stripe", "GitHub"]


def test_subjects_come_before_details():
    candidates = entity("temp_dir", "code"), entity("shadow branch", "phrase"), entity("queue", "taught")
    assert cloud(*candidates, entity("SQLite")) == ["queue", "SQLite", "shadow branch", "temp_dir"]


def test_ties_go_by_key_and_the_limit_holds():
    assert cloud(entity("Vite"), entity("Redis"), entity("Kafka"), limit=2) == ["Kafka", "Redis"]


def test_ticket_ids_are_left_out():
    tickets = [entity(name, "code") for name in ("shop-4te", "shop-a0y", "shop-z3e", "shop-fum", "PAY-1042")]
    names = [entity(name, "code") for name in ("shop-sync", "side-band-64k", "SHA-256")]
    assert sorted(cloud(*tickets, *names)) == ["SHA-256", "shop-sync", "side-band-64k"]


def test_everyday_words_and_shop_talk_come_last():
    plain = (
        entity("altitude", "phrase", 80, 9),
        entity("atomic", "code", 80, 9),
        entity("test plan", "phrase", 80, 9),
    )
    assert cloud(*plain, entity("job queue", "phrase"), entity("tmux", "code"))[:2] == ["job queue", "tmux"]
