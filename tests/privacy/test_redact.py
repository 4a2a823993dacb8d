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
GENERAL_NAMES = ["password", "secret", "token", "key"]  # several general rules can find one secret
SAMPLES = [(rule.name, sample) for rule in RULES for sample in rule.samples]


def filled(sample, seed=0):
    rng = random.Random(seed)
    return re.sub(r"\{(\d+)([xUd]?)\}", lambda m: "".join(rng.choices(ALPHABETS[m[2]], k=int(m[1]))), sample)


def plain(sample):
    return sample.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("name", "sample"), SAMPLES)
def test_each_rule_removes_its_samples_and_nothing_around_them(name, sample):
    names = GENERAL_NAMES if name in GENERAL_NAMES else [name]
    for seed in range(10):
        text = filled(sample, seed)
        redactor = Redactor()
        assert redactor.redact(plain(text)) in [
            re.sub("«[^»]*»", f"[redacted:{each}]", text) for each in names
        ]
        assert redactor.count == 1


@pytest.mark.parametrize("sample", [sample for _, sample in SAMPLES if "«hunter2»" in sample])
def test_passwords_as_people_and_generators_make_them_go(sample):
    rng = random.Random(sample)
    word = rng.choice(["Summer", "falcon", "Tr0ub4dor", "P4ssw0rd"])
    for password in (f"{word}{rng.randrange(10, 3000)}!", filled("a1{14}", rng.random()), f"x{word}#7"):
        assert password not in Redactor().redact(sample.replace("«hunter2»", password))


def test_a_secret_goes_from_the_rest_of_its_text():
    text = Redactor().redact("export PGPASSWORD=Qz7mK2pLx9Vw\n./restore Qz7mK2pLx9Vw é")
    assert text == "export PGPASSWORD=[redacted:password]\n./restore [redacted:password] é"


def test_every_value_of_a_kubernetes_secret_goes():
    manifest = "data:\n  dsn: {0}\n  motto: {0}\nkind: Secret\nmetadata:\n  name: shop\n"
    assert Redactor().redact(manifest.format("c2hvcA==")) == manifest.format("[redacted:secret]")


@given(st.lists(st.sampled_from(SAMPLES), max_size=4))
def test_stored_text_keeps_its_length(samples):
    texts = [filled(sample, seed) for seed, (_, sample) in enumerate(samples)]
    text = plain("\n\n".join([*texts, "door 1234"]))
    redactor = Redactor([r"door (?P<secret>\S+)"], keep_length=True)
    masked, count = redactor.redact(text), redactor.count
    assert (len(masked), masked[-9:]) == (len(text), "door ••••")
    assert not [secret for secret in re.findall("«([^»]*)»", " ".join(texts)) if secret in masked]
    assert (redactor.redact(masked), redactor.count) == (masked, count)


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
        "tests pass: 128/128, pass: 99.5%, tests_pass=12/12, BYPASS=1000ms",
        "existingSecret: postgres-credentials\nsecretName: shop-db\nimagePullSecret: 'registry'",
        "secret: shop-tls\nexistingSecretPasswordKey: postgres-password",
        "secretKeyRef:\n  name: db\n  key: password",
        "PASSWORD_FILE=/run/secrets/db\nPASSWORD_MIN_LENGTH=12000\nTOKEN_URL=oauth2.example.com",
        "password_field = 'user_pw1'; secret_name = 'prod/db2'; token_type: 'Bearer'",
        "ENV PASSWORD_FILE /run/secrets/db\nENV DB_PASSWORD $DB_PASSWORD\nARG API_TOKEN\nRUN make",
        'REQUIRED = ["DB_PASSWORD", "DB_HOST"]; os.getenv("DB_PASSWORD", ""); env.API_TOKEN || "none"',
        "${DB_PASSWORD:?required} ${DB_PASSWORD:-} ${API_TOKEN:-$CI_TOKEN} ${DB_PASSWORD:+yes}",
        "'password' => 'required|min:8'",
        "        username, password = parts\n",
        "def sign(private_key: ed25519.Ed25519PrivateKey): ...",
        'NAME_PAT = r"(?:[^%:/?#]|%[a-fA-F0-9]{2})*"',
        filled("cache_key: {32}, public_key = '{44}', session_id={8x}-{4x}-{4x}-{4x}-{12x}"),
        "This machine has a login page with a password field, and a password reset flow.",
        "The password is unchanged. The password is optional. The password is correct.",
        "Each row is identified by its key, and is then reset with a password manager.",
        "src/app.py:1024:12:error: bad, and 10:30:45, and arn:aws:iam::1234:role:admin",
        "node:20-alpine@sha256:abcdef, npm:react@18.2.0/index.js, mailto:ann1990@example.com",
        "curl -b cookies.txt -c cookies.txt; zip -r a.zip src; ssh-keygen -N ''; git checkout -b a=b",
        "Keep the password argon2id-hashed, not as password SHA-256 digests.",
        "Now --ask-password wins, and the --password command is gone.",
        "Set-Cookie: theme=dark; Path=/",
        "proxy_pass backend01:8080; fastcgi_pass php7:9000; the db_pass setting",
        "| Field | Secret |\n|---|---|\n| name | no |\n| token | required |\n| port | 8080 |",
        "password :: String; self.master_key = derive_key(seed); ENCRYPTION_KEY=$VAULT_KEY",
        '<label for="password">Password</label><input id="password">Forgot?</input>',
        '<string name="forgot_password">Forgot it?</string><password>${env.PASSWORD}</password>',
        "kind: ConfigMap\ndata:\n  mode: production\n---\nkind: Secret\nmetadata:\n  name: shop\n",
        "-  value: production\n+  value: eu-west-1\n+  value: 4f2a9c1d4f2a9c1d",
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


FRAGMENTS = [plain(filled(sample)) for _, sample in SAMPLES[:200]] + list("\"' \n=:[]\\@") + ["token", "pass"]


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


def test_a_password_column_goes_however_long_its_table_is():
    rows = "".join(f"| user{number} | Summer{number}!x |\n" for number in range(1000))
    assert "Summer" not in Redactor().redact(f"| User | Password |\n|---|---|\n{rows}")
