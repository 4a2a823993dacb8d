import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.errors import EngramError
from engram_store.redact.redactor import Redactor
from engram_store.redact.rules import RULES

ALPHABETS = {
    "": string.ascii_letters + string.digits,
    "x": "0123456789abcdef",
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
}
SAMPLES = [(rule.name, sample) for rule in RULES for sample in rule.samples]


def filled(sample, seed=0):
    rng = random.Random(seed)
    return re.sub(r"\{(\d+)([xUd]?)\}", lambda m: "".join(rng.choices(ALPHABETS[m[2]], k=int(m[1]))), sample)


def plain(sample):
    return sample.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("name", "sample"), SAMPLES)
def test_each_rule_removes_its_samples_and_nothing_around_them(name, sample):
    for seed in range(10):
        text = filled(sample, seed)
        redactor = Redactor()
        assert redactor.redact(plain(text)) == re.sub("«[^»]*»", f"[redacted:{name}]", text)
        assert redactor.count == 1


@pytest.mark.parametrize(
    "text",
    [
        filled("commit {40x} and sha256:{64x}"),
        filled('{"id": "{8x}-{4x}-{4x}-{4x}-{12x}", "key": "{32x}"}'),
        filled("integrity sha512-{86}=="),
        filled("-----BEGIN CERTIFICATE-----\n{64}\n{64}\n-----END CERTIFICATE-----"),
        "token = lexer.next_token()",
        "max_tokens=4096, cost_per_token: 0.000015",
        "task-runner-config and sk-learn-compatible-estimator-wrapper",
        "password = getpass.getpass()",
        "connect(user=user, password=password)",
        "connect(password=settings.DB_PASSWORD, api_key=api_key)",
        "  password: string;\n  apiKey: config.apiKey,\n  secret: clientSecret\n",
        "def login(password: str, token: Optional[str] = None):",
        "if password == expected:",
        "auth := &transporthttp.BasicAuth{Username: user}",
        'url += "&password=" + quote(pw)',
        'print("password="+value)',
        'label = {"password": "Enter your password"}',
        'API_KEY = os.environ["API_KEY"]',
        "export DB_PASSWORD=$DB_PASSWORD TOKEN=${CI_TOKEN} SECRET=$(pass show db)",
        "api_key: ${{ secrets.API_KEY }}",
        "API_KEY=<your key>\nSECRET=your-secret-here\nPASSWORD=********",
        "ghp_" + "x" * 36,
        "Authorization: Bearer <token>, or Bearer $TOKEN",
        "postgres://app:${PASSWORD}@db/shop and http://localhost:8080/@me",
        "git@github.com:acme/shop.git and ssh://git@host:22/shop",
        "mysql -u root -p shop; mkdir -p build; docker login --password-stdin",
        "Pass it with the --password flag.",
        "the password is wrong, and the token is expired",
        "--- PASS: TestLogin (0.01s)\nAll checks pass: `lint`",
        "--- PASS: TestListRefsFallsBackToV1AfterSSHV2ProbeError (0.00s)",
        "| password | string | required |\n| API key | `OPENAI_API_KEY` |",
        "password:\n  type: string\n  min8: true",
        'form.get("password", "username") and check_password("correct")',
        "pass=1, first pass: lex(), echo $TOKEN | gh auth login --with-token",
        filled("image/png;base64,iVBOR/EAA{100}+" + "A" * 90 + "=="),
        "PWD=/home/ann/shop OLDPWD=/tmp",
        'if pem.startswith("-----BEGIN RSA PRIVATE' + ' KEY-----"):\n    return parse(pem)',
    ],
)
def test_ordinary_text_stays(text):
    assert Redactor().redact(text) == text


def test_a_vendor_names_the_marker_of_an_assignment():
    assert Redactor().redact(filled("GH_TOKEN=ghp_{36}")) == "GH_TOKEN=[redacted:github-token]"


@pytest.mark.parametrize("before", ["é漢字", "line\\n", "q=a%20", "İ" * 50, "x " * 131_071], ids=len)
def test_a_token_is_found_whatever_precedes_it(before):
    assert Redactor().redact(before + filled("ghp_{36}")) == before + "[redacted:github-token]"


@given(st.lists(st.sampled_from(SAMPLES), max_size=5), st.sampled_from([" \n", "\n\n", " — ", "\n# é\n"]))
def test_secrets_side_by_side_all_go(samples, separator):
    texts = [filled(sample, seed) for seed, (_, sample) in enumerate(samples)]
    redacted = Redactor().redact(plain(separator.join(texts)))
    for secret in re.findall("«([^»]*)»", " ".join(texts)):
        assert secret not in redacted


FRAGMENTS = [plain(filled(sample)) for _, sample in SAMPLES[:60]] + list("\"' \n=:[]\\@") + ["token", "pass"]


@given(st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.integers(1, 200)), max_size=8))
def test_redacting_twice_is_redacting_once(pieces):
    redactor = Redactor([r"\bann\b"])
    once = redactor.redact("".join(piece[:length] for piece, length in pieces))
    count = redactor.count
    assert (redactor.redact(once), redactor.count) == (once, count)


def test_user_patterns_replace_the_match_or_its_secret_group():
    redactor = Redactor([r"ACME-\d+", r"pin (?P<secret>\d{4})", r"z*"])
    assert redactor.redact("ACME-12, pin 1234") == "[redacted:custom], pin [redacted:custom]"
    assert redactor.count == 2


def test_user_patterns_leave_markers_whole():
    assert Redactor(["red", "custom", "a .re"]).redact("a red") == "a [redacted:custom]"


def test_a_bad_pattern_is_named():
    with pytest.raises(EngramError, match=r"'acme\('"):
        Redactor(["acme("])
