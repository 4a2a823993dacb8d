"""Secrets in files that have a syntax of their own: .netrc, .pgpass, htpasswd, XML and Kubernetes."""

from string import ascii_lowercase, digits

from engram_store.patterns import regex
from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.syntax import VALUE
from engram_store.redact.rules.values import (
    is_literal,
    is_mixed_case_token,
)
from engram_store.text.plain import Span

_MANIFEST_REACH = 4_000  # how far a manifest's `kind` may be from its data
_KIND = regex(r"""kind"?: "?(\w+)""")
_MANIFEST_END = regex(r"\n(?:---|- apiVersion)")
_ENTRY = regex(
    r"""\n(?P<indent> +)"?[\w.-]{1,253}"?: ["']?(?P<secret>[^\n]{1,4000}?)["']?,?(?=\n|\Z)"""
    r"""(?:\n(?P=indent) .*)*"""
)


class _KubernetesSecret(Rule):
    """Every value under the `data` or `stringData` of a Secret, whatever its key."""

    def find(self, text: str, at: int) -> list[Span]:
        header = self.regex.match(text, at)
        if not header or "Secret" not in _kinds_around(text, at):
            return []
        spans: list[Span] = []
        end, indent = header.end(), None
        while (entry := _ENTRY.match(text, end)) and indent in (None, entry["indent"]):
            end, indent = entry.end(), entry["indent"]
            if is_literal(entry):
                spans.append(entry.span("secret"))
        return spans


def _kinds_around(text: str, at: int) -> list[str]:
    before = _MANIFEST_END.split(text[max(0, at - _MANIFEST_REACH) : at])[-1]
    after = _MANIFEST_END.split(text[at : at + _MANIFEST_REACH], maxsplit=1)[0]
    return _KIND.findall(before + after)


CONFIG_FILE_RULES = (
    Rule(
        "password",
        ("password ", "password\t"),
        rf"password[ \t]{{1,20}}+{VALUE}",
        (
            "machine api.example.com login ann password «Winter2025!»",
            "machine api.example.com\n  login ann\n  password «swordfish»\n",
            "machine api.example.com password «swordfish» login ann",
            "default login ann password «swordfish»",
        ),
        is_literal,
        behind=r"(?:\bmachine \S{0,80}[.:]\S{1,80}|\b(?:machine \S{1,80}|default)(?=\s+login))"
        r"(?:\s+(?:login|account|port) \S+){0,3}\s+",
    ),
    Rule(
        "password",
        tuple(f"{port_end}:{initial}" for port_end in digits + "*" for initial in ascii_lowercase + "_*"),
        r"(?:(?<=\d{3})\d|(?<=:)\*):(?:[A-Za-z_][\w-]{0,62}|\*):(?:[A-Za-z_][\w.@-]{0,62}|\*):"
        r"""(?P<secret>(?:[^\s:"'`\\]|\\[:\\]){3,256}+)(?!:)""",
        ("db.example.com:5432:shop:app:«{16}»", "echo '*:*:*:app:«sword\\:fish»' > ~/.pgpass"),
        is_literal,
        behind=r"[\w*\]]:\d{0,4}",
    ),
    Rule(
        "password",
        ("requirepass ", "masterauth ", "bindpw ", "rootpw ", "auth_pass "),
        rf"(?:requirepass|masterauth|bindpw|rootpw|auth_pass) {{1,40}}+(?![a-z]{{1,20}} [a-z]){VALUE}",
        ("requirepass «swordfish»", "redis-server --requirepass «hunter2» --port 6380"),
        is_literal,
    ),
    Rule(
        "password-hash",
        ("$apr1$", "$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$argon2", "$scrypt$"),
        r"(?P<secret>\$(?:apr1|2[aby]|[156y]|argon2i?d?|scrypt)\$(?=[\w$=,+/.]{0,60}?[\w+/.]{22})[\w$=,+/.]{26,300}+)",
        ("ann:«$apr1${8}${22}»", "ann:«$2y$10${53}»", "root:«$6${16}${86}»:19000:0"),
    ),
    Rule(
        "password-hash",
        ("{SHA}", "{SSHA}", "pbkdf2_sha256$", "SCRAM-SHA-256$"),
        r"(?:\{S?SHA\}|pbkdf2_sha256\$|SCRAM-SHA-256\$)(?P<secret>[\w$:=+/.]{27,300}+)",
        ("ann:{SHA}«{27}=»", "pbkdf2_sha256$«600000${22}${43}=»"),
    ),
    _KubernetesSecret(
        "secret",
        ("data:\n", 'data": {\n'),
        r'(?:(?<![A-Za-z])d|(?<=string)D)ata(?::|": \{)',
        (
            "kind: Secret\nmetadata:\n  name: db\ndata:\n  dsn: «{24}»\ntype: Opaque",
            "stringData:\n  phrase: '«correct horse»'\nkind: Secret",
        ),
    ),
    # A changed line whose name is outside the edit, such as the value of a Kubernetes variable.
    Rule(
        "secret",
        ("  value: ", '  "value": ', "  default = "),
        rf"""  (?:value:|"value":|default =) {VALUE}""",
        ("-  value: changeme\n+  value: «Qw7rt5YuP3nnB8»",),
        is_mixed_case_token,
        behind=r"(?:^|\n)[+-] {0,40}",
    ),
)
