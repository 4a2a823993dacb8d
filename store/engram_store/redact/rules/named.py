"""Secrets beside any name with a telling word in it: qualified names, default values, setters and XML."""

import re
from collections.abc import Callable

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.syntax import ASSIGN, QUOTE, VALUE
from engram_store.redact.rules.values import fits_name, is_assigned_secret, is_literal, is_long_token
from engram_store.text.plain import Span

# A name from its telling word on, such as the PASSWORD_EU_WEST of DB_PASSWORD_EU_WEST.
_TRIGGERS = ("passw", "passphrase", "_pass", "_pw", "secret", "token", "apikey", "_key", "-key")
_NAME = (
    r"(?P<word>(?i:passw(?:or)?d|passphrase|_pass|_pwd?|secret|token|apikey|[_-]key))"
    r"(?P<qualifier>(?:[_-]{1,2}[A-Za-z0-9]{1,20}+|[A-Z][a-z]{1,20}+|\d{1,4}+"
    r"|\.(?:prod|production|staging|dev|test)\b){0,4}+)"
)
# Most triggers lie in a longer word or in a sentence. One match rules those out for all the forms.
_MAY_HAVE_VALUE = rf"(?!(?i:token) (?!or )[a-z]++[^\w-]){_NAME}(?![a-z(;])"
_NEXT_FIELD = rf"(?:{QUOTE})?,?[\s+-]{{0,40}}+(?:{QUOTE})?"
# What stands between an expression and the value that it falls back on.
_FALLBACK = (
    r"\s{0,40}+(?:\|\||\?\?|\?:|or |(?<=\) )\{|\| ?default[ (]|, ?(?:default(?:Value)?|fallback) ?[=:]"
    r"|\.(?:unwrap_or(?:_else)?|orElse|getOrElse|default)\((?:\|_?\|)?)\s{0,40}+"
)
_SHELL_DEFAULT = r"(?::[-=]?+|[-=])(?![?+])(?P<quote>)(?P<secret>[^\s{}]{1,200}+)\}"
# What comes before the telling word of a setting's name, in a call that reads it or a command that sets it.
_GETTER = r"(?i:env\w{0,12}(?:\.\w{1,9})?|getProperty|config(?:\.get)?)\(\s{0,40}\\?[\"'][\w.-]{0,60}"
_SETTER = (
    r"(?:\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|proxy_set_header|fastcgi_param|set -\w{1,3}"
    r"|config(?:ure)?(?: set| --\w{5,6}))|#define)"
    r"(?: --\w{1,12})?[ \t]{1,20}(?!-)[\w./:-]{0,60}"
)
_XML_VALUE = r"\s{0,40}+(?:<!\[CDATA\[)?+(?P<quote>)(?P<secret>[^<\s](?:[^<\n]{0,255}?))(?:\]\]>)?\s{0,40}</"
_XML_NAME = r"""<(?:(?:property|entry|param\w{0,5}|setting) (?:name|key)=["']|(?:key|name)>)?[\w:.-]{0,60}"""


def _form(
    pattern: str, samples: tuple[str, ...], accepts: Callable[[re.Match[str]], bool], behind: str = ""
) -> Rule:
    return Rule("secret", (), pattern, samples, accepts, behind)


_FORMS = (
    _form(
        rf"{_NAME}{ASSIGN}{VALUE}",
        (
            "PASSWORD_STAGING='«Tr0ub4dor&3x»'",
            "DB_PASSWORD_READ_ONLY=«swordfish»",
            "API_TOKEN_EU_WEST=«{32}»",
            "OPENAI_KEY_BILLING=«{32x}»",
            'passwordForBilling: "«hunter2»"',
            "stripe_key: «{32}»",
        ),
        is_assigned_secret,
    ),
    _form(
        rf"{_NAME}{_NEXT_FIELD}(?i:(?:parameter)?value){ASSIGN}{VALUE}",
        (
            "- name: DB_PASSWORD\n  value: «hunter2»",
            "- name: db-password-staging\n  value: «swordfish»",
            '{"name": "API_TOKEN", "value": "«{24}»"}',
            "ParameterKey=DBPassword,ParameterValue=«hunter2»",
            '<add key="ApiKey" value="«{24}»"/>',
        ),
        fits_name,
    ),
    _form(
        rf"{_NAME}(?:(?:{QUOTE})?[\])]?|{ASSIGN}[\w.$\[\]()\"']{{1,80}}+){_FALLBACK}(?={QUOTE})(?!`){VALUE}",
        (
            "const p = process.env.DB_PASSWORD || '«swordfish»'",
            'process.env["API_TOKEN"] ?? "«{24}»"',
            'password = args.word or "«hunter2»"',
            'ENV.fetch("DB_PASSWORD") { "«hunter2»" }',
            'config("SECRET_KEY", default="«{24}»")',
            'add_argument("--password", default="«hunter2»")',
            'env::var("DB_PASSWORD").unwrap_or("«hunter2»".into())',
            '{{ .Values.dbPassword | default "«hunter2»" }}',
        ),
        fits_name,
    ),
    _form(
        rf"{_NAME}{QUOTE}\)?,\s{{0,40}}+(?={QUOTE}){VALUE}",
        (
            'os.environ.get("DB_PASSWORD", "«swordfish»")',
            "ENV.fetch('SMTP_PASS', '«swordfish»')",
            'cmp.Or(os.Getenv("API_TOKEN"), "«{24}»")',
            'getEnvOrDefault("API_TOKEN_CI", "«{24}»")',
        ),
        fits_name,
        behind=_GETTER,
    ),
    _form(
        _NAME + _SHELL_DEFAULT,
        ("${DB_PASSWORD:-«swordfish»}", "${API_TOKEN:=«{24}»}", "${db.password:«swordfish»}"),
        fits_name,
        behind=r"\$\{[\w.-]{0,60}",
    ),
    _form(
        rf"{_NAME}{ASSIGN}(?:{QUOTE})?\$\{{\w{{1,60}}+{_SHELL_DEFAULT}",
        ('PASSWORD="${1:-«hunter2»}"',),
        fits_name,
    ),
    _form(
        rf"{_NAME}(?:{QUOTE} \{{[^{{}}]{{0,300}}?\sdefault {{0,20}}= |{ASSIGN}"
        rf"(?:Field|Secret\w{{0,6}}|\[\]byte|String::from)\((?:default=)?)(?={QUOTE}){VALUE}",
        (
            'variable "db_password" {\n  type    = string\n  default = "«hunter2»"\n}',
            'password: str = Field(default="«hunter2»")',
            'jwtSecret := []byte("«swordfish»")',
        ),
        fits_name,
    ),
    _form(
        rf"{_NAME}[ \t]{{1,40}}+(?!--){VALUE}",
        (
            "ENV DB_PASSWORD «Summer2024!»",
            "ENV DB_PASSWORD «swordfish»",
            '#define WIFI_PASS "«swordfish»"',
            "set -gx API_TOKEN «{24}»",
            "pulumi config set dbPassword «hunter2»",
            "pulumi config set --secret dbPassword «hunter2»",
            "npm config set //registry.example.com/:_authToken «{32}»",
        ),
        fits_name,
        behind=_SETTER,
    ),
    _form(
        rf"""{_NAME}(?:(?:["'](?: [^<>\n]{{1,60}})?)?>"""
        rf"""|</(?:key|name)>\s{{0,40}}+<(?:string|value)>){_XML_VALUE}""",
        (
            "<password>«hunter2»</password>",
            "<ClientSecret>\n  «{24}»\n</ClientSecret>",
            "<password><![CDATA[«hunter2»]]></password>",
            '<property name="connection.password">«hunter2»</property>',
            "<name>db.password</name>\n<value>«swordfish»</value>",
            "<key>API_KEY</key>\n<string>«{24}»</string>",
        ),
        fits_name,
        behind=_XML_NAME,
    ),
)


class _AnyForm(Rule):
    def find(self, text: str, at: int) -> list[Span]:
        if not self.regex.match(text, at):
            return []
        return [span for form in _FORMS if form.regex.match(text, at) for span in form.find(text, at)]


NAMED_RULES = (
    Rule(
        "password", ("<pass>", "<pwd>"), rf"<\w{{3,4}}>{_XML_VALUE}", ("<pass>«hunter2»</pass>",), is_literal
    ),
    _AnyForm(
        "secret", _TRIGGERS, _MAY_HAVE_VALUE, tuple(sample for form in _FORMS for sample in form.samples)
    ),
    Rule(
        "secret",
        ('key">', 'secret">', 'token">'),
        rf'\w{{3,6}}">{_XML_VALUE}',
        ('<string name="maps_key">«{32}»</string>',),
        is_long_token,
    ),
)
