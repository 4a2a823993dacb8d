"""Secrets that are assigned to a telling name, in code and in settings."""

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.syntax import ASSIGN, QUOTE, VALUE
from engram_store.redact.rules.values import (
    is_long_token,
    is_odd_word,
    is_password,
    is_token,
)
from engram_store.text.plain import word_set

_SUFFIX = r"(?:[_-]?(?:key(?:[_-]base)?|value|str(?:ing)?|prod|production|dev|live|old|new|b64|\d\d?))?"
_KINDS_OF_KEY = word_set("""
    access account admin aes app auth client consumer crypto decryption deploy enc encryption functions hmac
    jwt license master preshared priv private server service shared signing subscription write
""")
_AFTER_KIND = "|".join(f"(?<={kind})|(?<={kind}[_.-])" for kind in sorted(_KINDS_OF_KEY))
# A key of these kinds is secret however short it is.
_AFTER_SECRET_KIND = "|".join(f"(?<={kind})" for kind in ("aes", "cryption", "hmac", "jwt", "master"))
# What can part a name from its value, where it is no assignment: a new line, a cell, an argument.
_APART = (
    rf"(?:{QUOTE})?(?::(?: [>|]-?)?| =(?: [(\\])?)\n[+-]? {{1,40}}(?![\w-]{{1,60}}:)"
    rf"|[*`]{{0,2}} {{1,40}}\| {{1,40}}"
    rf"|(?:{QUOTE}, ?|\(|{QUOTE}\)\.\w{{4,9}}\(| [!=]==? )(?={QUOTE})"
)


def _assigned(names: str) -> str:
    return f"(?i:(?:{names}){_SUFFIX}){ASSIGN}{VALUE}"


ASSIGNMENT_RULES = (
    Rule(
        "password",
        ("passw", "passphrase", "passcode", "_pass", ".pass", "_pwd", ";pwd"),
        _assigned(
            "passw(?:or)?d|passphrase|passcode|(?-i:_PASS)|[_;]pwd"
            "|(?:(?<=db)|(?<=smtp)|(?<=mail)|(?<=admin))[_.]pass"
        ),
        (
            'export DB_PASSWORD="«{18}»"',
            "PGPASSWORD=«swordfish» psql",
            "SMTP_PASS=«a(b&c!{8}»",
            "  password: «swordfish»\n",
            "  password: «swordfish»  # staging",
            "[pypi]\nusername = ann\npassword = «CorrectHorse»\n",
            '{"password": "«correct horse battery»", "user": "ann"}',
            '{\\"password\\":\\"«hunter2»\\"}',
            "password: str = '«hunter2»'",
            'password: Optional[str] = "«hunter2»"',
            'const char password[] = "«hunter2»";',
            'NSString *password = @"«hunter2»";',
            "Server=db;User Id=sa;Password=«Tr0ub4dor»;Encrypt=true",
            "Driver=x;Pwd=«{12}»;",
            "host=db user=app password=«swordfish» dbname=shop",
            "spring.datasource.password=«my_horse»\n",
            "//registry.example.com/:_password=«{22}==»",
            "**Password:** «hunter2»",
            "- password:: «hunter2»",
        ),
        is_password,
    ),
    Rule(
        "password",
        ("pass:", 'pass"', "pass'", "pass =", "pwd", "pw ="),
        rf"(?:(?<![A-Za-z])(?:pass|pwd?)|(?<=[a-z])(?:Pass|Pwd)){ASSIGN}(?=\\*['\"]){VALUE}",
        ("auth: { user: 'ann', pass: '«hunter2»' }", 'db_pwd = "«hunter2»"', '$dbPass = "«hunter2»";'),
        is_password,
    ),
    Rule(
        "password",
        (
            "pass=",
            "pass:",
            "pwd=",
            "pwd:",
            "pw=",
            "pw:",
            "pass =",
            "pwd =",
            "psk",
            "passwort",
            "kennwort",
            "senha",
            "contrase",
        ),
        r"(?:(?<![A-Za-z])(?:pass|pwd?|PW|psk|(?i:passwort|kennwort|senha|contrase.a)|PASS(?==))"
        rf"|(?<=[A-Z])(?<!BY)(?:PASS|PWD)(?==))(?:=| = |: ?){VALUE}",
        (
            "user=ann pass=«hunter2»",
            "DB_PW=«hunter2»",
            "-pass pass:«hunter2»",
            "SSHPASS=«hunter2»",
            'psk="«hunter2»"',
        ),
        is_odd_word,
    ),
    Rule(
        "password",
        ("password", "_secret", "api key", "api_key", "apikey"),
        rf"(?i:password|_secret|api[ _]?key)(?:{_APART}){VALUE}",
        (
            "password: >-\n  «hunter2»",
            '"password":\n  "«hunter2»"',
            'API_KEY = (\n    "«{32}»"\n)',
            "| API key | `«{24}»` |",
            "define('DB_PASSWORD', '«hunter2»');",
            '["--password", "«hunter2»"]',
            'source.setPassword("«hunter2»")',
            'if password == "«hunter2»":',
            'getByLabel("Password").fill("«hunter2»")',
        ),
        is_odd_word,
    ),
    Rule(
        "secret",
        ("secret", "apikey", "api_key", "api-key", "api key", "api.key"),
        _assigned("secret(?:[_.-]?access)?|api[ _.-]?key"),
        (
            "client_secret=«{32}»&grant_type=code",
            "curl -H 'X-Api-Key: «{32x}»'",
            'apiKey := "«{24}»"',
            "SECRET_KEY_BASE: «{64x}»",
        ),
        is_password,
    ),
    Rule(
        "token",
        (
            "token",
            "credential",
            "creds",
            "_salt",
            "pepper",
            "sonar.login",
            *(f"auth{after}" for after in "=:\"'` \t\\*_-k"),
        ),
        _assigned("token|auth|credentials?|creds|(?-i:_SALT)|pepper|sonar.login"),
        (
            "//registry.example.com/:_authToken=«{8x}-{4x}-{4x}-{4x}-{12x}»",
            "_auth=«{30}==»",
            '{"refresh_token": "«{40}»"}',
            "PRIVATE-TOKEN: «{20}»",
            '"auth": "«{30}==»"',
            "env['SLACK_TOKEN'] = '«{24}»'",
            "API_TOKEN_SALT=«{22}==»",
        ),
        is_token,
    ),
    Rule(
        "key",
        ("key",),
        rf"(?=[^\n=:]{{3,50}}+[=:])(?:(?<=[A-Z]_)(?<!PUBLIC_)(?<!CACHE_)(?=KEY)|(?<=[?&])|(?i:(?<=[a-z_.-])(?:{_AFTER_KIND})))"
        + _assigned("key"),
        (
            "aws_secret_access_key = «{20}/{19}»",
            '"SecretAccessKey": "«{40}»"',
            "DD_APP_KEY=«{40x}»",
            "APP_KEY=«base64:{43}=»",
            "AccountName=shop;AccountKey=«{86}==»;EndpointSuffix=core.windows.net",
            "https://maps.example.com/api?key=«{32}»&q=1",
            'privateKey: "«0x{64x}»"',
            "PresharedKey = «{43}=»",
        ),
        is_long_token,
    ),
    Rule(
        "key",
        ("_key",),
        rf"(?i:(?:{_AFTER_SECRET_KIND})_key){ASSIGN}{VALUE}",
        ("ENCRYPTION_KEY=«Hunt3r2Zq9zz»", 'master_key = "«Summer2024!»"'),
        is_odd_word,
    ),
    Rule(
        "key",
        ("access key", "secret key", "_pat=", "_pat:", "_pat ="),
        rf"(?:(?i:access|secret) [Kk]ey(?: \[None\])?|_PAT){ASSIGN}{VALUE}",
        ("Secret access key: «{40}»", "AWS Secret Access Key [None]: «{40}»", "GITHUB_PAT=«{40x}»"),
        is_long_token,
    ),
    Rule(
        "secret",
        ("_password", "_secret", "_token", "_key", "-key"),
        rf"(?i:_password|_secret|_token|(?:(?<=api)|(?<=access)|(?<=secret))[_-]key)"
        rf"(?: {{1,40}}|{QUOTE}, ?(?={QUOTE})){VALUE}",
        ("aws_secret_access_key «{40}»", 'headers.set("X-Api-Key", "«{32x}»")'),
        is_long_token,
    ),
    Rule(
        "password",
        ("_pass ",),
        rf"(?i:(?:(?<=ftp)|(?<=smtp)|(?<=mail)|(?<=ldap)|(?<=db)|(?<=admin))_pass) {{1,40}}+{VALUE}",
        ("ftp_pass «Summer2024!»",),
        is_odd_word,
    ),
    Rule(
        "secret",
        ("_KEY'", "_SALT'"),
        r"_(?:KEY|SALT)', {1,20}'(?P<secret>[^'\n]{64})'",
        ("define( 'NONCE_SALT',   '«{20} |<{20}$;{19}»' );",),
    ),
    Rule(
        "seed-phrase",
        ("mnemonic", "seed phrase", "seed_phrase", "recovery phrase"),
        rf"(?i:mnemonic|(?:seed|recovery).phrase){ASSIGN}(?:{QUOTE})?"
        r"(?P<secret>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b",
        ('MNEMONIC="«' + "abandon " * 11 + 'about»"',),
    ),
)
