import pytest

from engram_store.text.names import entity_key, merge_variants, title_forms, variant_pairs


def resolve_variants(names):
    return merge_variants(variant_pairs(names), names)


@pytest.mark.parametrize(
    "spellings",
    [
        ["CartStore", "cart_store", "cart store", "cart-stores"],
        ["Café", "CAFE"],
        ["SHA-256", "sha256"],
        ["Node.js", "NodeJS"],
        ["retry policy", "retry policies"],
        ["cookie", "cookies"],
        ["shadow branch", "shadow branches"],
        ["ref cache", "ref caches"],
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(map(entity_key, spellings))) == 1


def test_different_things_have_different_keys():
    names = [
        "sha1",
        "sha256",
        "C",
        "C++",
        "C#",
        "HTTP",
        "HTTPS",
        "Python 3.11",
        "Python 31.1",
        "Redis",
        "Redi",
    ]
    assert len(set(map(entity_key, names))) == len(names)


def test_a_title_also_counts_without_its_parenthesis():
    assert title_forms("Mercury (planet)") == ["Mercury (planet)", "Mercury"]
    assert title_forms("Mercury") == ["Mercury"]


def resolve(rare, common, shape="name"):
    return resolve_variants({entity_key(rare): (shape, 1), entity_key(common): (shape, 9)})


@pytest.mark.parametrize(
    ("rare", "common"),
    [
        ("Postgres", "PostgreSQL"),
        ("PostgreSQL", "Postgres"),
        ("Vue.js", "Vue"),
        ("Pydanctic", "Pydantic"),
        ("Hugginface", "HuggingFace"),
        ("Terrafrom", "Terraform"),
        ("Kubernates", "Kubernetes"),
        ("Kuberntes", "Kubernetes"),
        ("Cassandrra", "Cassandra"),
    ],
)
def test_variants_merge_into_the_commoner(rare, common):
    assert resolve(rare, common) == {entity_key(rare): entity_key(common)}


@pytest.mark.parametrize(
    ("rare", "common", "shape"),
    [
        ("getUser", "setUser", "code"),
        ("readLock", "readBlock", "code"),
        ("encoder", "decoder", "phrase"),
        ("protocol v1", "protocol v2", "name"),
        ("Server 12", "Server 21", "name"),
        ("Henry VII", "Henry VIII", "name"),
        ("Austria", "Australia", "name"),
        ("Java", "JavaScript", "name"),
        ("Terrafrom", "Terraform", "title"),
    ],
)
def test_different_things_stay_apart(rare, common, shape):
    assert resolve(rare, common, shape) == {}


def test_a_chain_of_variants_ends_at_one_key_in_any_order():
    names = {"postgre": ("name", 40), "postgresql": ("name", 9), "postgersql": ("name", 1)}
    expected = {"postgresql": "postgre", "postgersql": "postgre"}
    assert resolve_variants(names) == resolve_variants(dict(reversed(names.items()))) == expected
