"""Secrets that are known by what stands before them."""

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.values import (
    is_flag_value,
    is_literal,
    is_long_token,
    is_odd_word,
    is_password,
    is_spoken_password,
    is_token,
)
from engram_store.text.plain import word_set

_QUOTE = r"""\\{0,7}["'`]"""
# A value is a bounded number of pieces, and no long piece can hold the start of another value.
_QUOTED = r"""(?:[^\n\\"'`]++|(?!(?P=quote))\\?.){1,64}+(?=(?P=quote)|\n|\Z)"""
# A bare value ends at the next parameter, and leaves closing punctuation to the text around it.
_BARE_END = r"""[&;,]\w[\w ]{0,30}=|[,;.:)\]}]{1,4}(?:[\s"'`\\]|\Z)"""
_BARE = rf"""(?![=>])(?:[\w+/-]++|(?!{_BARE_END})[^\s"'`\\]){{1,64}}+"""
_VALUE = rf"(?:[bru]?(?P<quote>{_QUOTE}))?+(?P<secret>(?(quote){_QUOTED}|{_BARE}))"
_SUFFIX = r"(?:[_-]?(?:key(?:[_-]base)?|value|str(?:ing)?|prod|production|dev|live|old|new|b64|\d\d?))?"
_TYPE = r"(?::[ ]?&?(?:str|[sS]tring)|[ ]string)"
_ASSIGN = rf"(?:{_QUOTE}\]?|\*\*)?{_TYPE}?[ \t]{{0,40}}+(?:=>|:=|\?=|=|:(?!:)(?:\*\*(?= ))?)[ \t]{{0,40}}+"
_SCHEME = r"(?i:(?:bearer|basic|token|bot|digest|api-?key|key|ssws|negotiate|ntlm) +)"
_NEXT_FIELD = rf"(?:{_QUOTE})?,?[\s+-]{{1,40}}+(?:{_QUOTE})?"
_KINDS_OF_KEY = word_set("access account app auth encryption license master private signing subscription")
_AFTER_KIND = "|".join(f"(?<={kind})|(?<={kind}[_-])" for kind in sorted(_KINDS_OF_KEY))
# What can part a name from its value, where it is no assignment: a new line, a cell, an argument.
_APART = (
    rf"(?:{_QUOTE})?:(?: [>|]-?)?\n[+-]? {{1,40}}(?![\w-]{{1,60}}:)|[*`]{{0,2}} {{1,40}}\| {{1,40}}"
    rf"|(?:{_QUOTE}, ?|\(|{_QUOTE} value=)(?={_QUOTE})"
)
_SAME_COMMAND = r"[^\n|;&]{0,300}?"


def _assigned(names: str) -> str:
    return f"(?i:(?:{names}){_SUFFIX}){_ASSIGN}{_VALUE}"


CONTEXT_RULES = (
    Rule(
        "password",
        ("passw", "passphrase", "passcode", "_pass", "_pwd", ";pwd"),
        _assigned("passw(?:or)?d|passphrase|passcode|(?-i:_PASS)|(?<=db)_pass|(?<=smtp)_pass|[_;]pwd"),
        (
            'export DB_PASSWORD="«{18}»"',
            "PGPASSWORD=«swordfish» psql",
            "SMTP_PASS=«a(b&c!{8}»",
            "  password: «swordfish»\n",
            '{"password": "«correct horse battery»", "user": "ann"}',
            '{\\"password\\":\\"«hunter2»\\"}',
            "password: str = '«hunter2»'",
            "Server=db;User Id=sa;Password=«Tr0ub4dor»;Encrypt=true",
            "Driver=x;Pwd=«{12}»;",
            "**Password:** «hunter2»",
        ),
        is_password,
    ),
    Rule(
        "password",
        ("pass:", 'pass"', "pwd"),
        rf"(?<![A-Za-z])(?:pass|pwd){_ASSIGN}(?=\\*['\"]){_VALUE}",
        ("auth: { user: 'ann', pass: '«hunter2»' }", 'db_pwd = "«hunter2»"'),
        is_password,
    ),
    Rule(
        "password",
        ("pass=", "pass:", "pwd=", "pwd:", "pw=", "pw:", "requirepass ", "passwort"),
        rf"(?<![A-Za-z])(?:(?:pass|pwd?|PW|[Pp]asswort)(?:=|: ?)|requirepass ){_VALUE}",
        ("user=ann pass=«hunter2»", "DB_PW=«hunter2»", "openssl enc -pass pass:«hunter2»"),
        is_odd_word,
    ),
    Rule(
        "password",
        ("password", "_secret", "api key", "api_key", "apikey"),
        rf"(?i:password|_secret|api[ _]?key)(?:{_APART}){_VALUE}",
        (
            "password: >-\n  «hunter2»",
            '"password":\n  "«hunter2»"',
            "| API key | `«{24}»` |",
            "define('DB_PASSWORD', '«hunter2»');",
            '["--password", "«hunter2»"]',
            'source.setPassword("«hunter2»")',
            '<add key="ApiKey" value="«{24}»"/>',
        ),
        is_odd_word,
    ),
    Rule(
        "secret",
        ("_password", "_secret", "_token", "_api_key"),
        rf"_[A-Z_]{{5,20}}{_NEXT_FIELD}value{_ASSIGN}{_VALUE}",
        ("- name: DB_PASSWORD\n  value: «hunter2»", '{"name": "API_TOKEN", "value": "«{24}»"}'),
        is_password,
    ),
    Rule(
        "secret",
        ("_password", "_secret", "_token", "_key", "-key"),
        rf"(?i:_password|_secret|_token|(?:(?<=api)|(?<=access)|(?<=secret))[_-]key)"
        rf"(?: {{1,40}}|{_QUOTE}\)?(?:,| or| \|\|| \?\?) ?(?={_QUOTE})|:-){_VALUE}",
        (
            "aws configure set aws_secret_access_key «{40}»",
            'os.getenv("API_TOKEN", "«{32}»")',
            'headers.set("X-Api-Key", "«{32x}»")',
        ),
        is_long_token,
    ),
    Rule(
        "secret",
        ("secret", "apikey", "api_key", "api-key", "api key"),
        _assigned("secret(?:[_-]?access)?|api[ _-]?key"),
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
        ("token", "credential", *(f"auth{after}" for after in "=:\"'` \t\\*_-k")),
        _assigned("token|auth|credentials?"),
        (
            "//registry.example.com/:_authToken=«{8x}-{4x}-{4x}-{4x}-{12x}»",
            '{"refresh_token": "«{40}»"}',
            "PRIVATE-TOKEN: «{20}»",
            '"auth": "«{30}==»"',
            "env['SLACK_TOKEN'] = '«{24}»'",
        ),
        is_token,
    ),
    Rule(
        "key",
        ("key",),
        rf"(?:(?<=[A-Z]_)(?<!PUBLIC_)(?<!CACHE_)(?=KEY)|(?<=[?&])|(?i:{_AFTER_KIND})){_assigned('key')}",
        (
            "aws_secret_access_key = «{20}/{19}»",
            '"SecretAccessKey": "«{40}»"',
            "DD_APP_KEY=«{40x}»",
            "AccountName=shop;AccountKey=«{86}==»;EndpointSuffix=core.windows.net",
            "https://maps.example.com/api?key=«{32}»&q=1",
            'privateKey: "«0x{64x}»"',
        ),
        is_long_token,
    ),
    Rule(
        "key",
        ("access key", "secret key", "_pat=", "_pat:", "_pat ="),
        rf"(?:(?i:access|secret) [Kk]ey(?: \[None\])?|_PAT){_ASSIGN}{_VALUE}",
        ("Secret access key: «{40}»", "AWS Secret Access Key [None]: «{40}»", "GITHUB_PAT=«{40x}»"),
        is_long_token,
    ),
    Rule(
        "signature",
        ("sig=", "signature="),
        rf"(?<=[?&-])(?i:sig|signature)={_VALUE}",
        ("https://a.blob.core.windows.net/b?sv=2024&sig=«{43}%3D»", "&X-Amz-Signature=«{64x}»"),
        is_long_token,
    ),
    Rule(
        "authorization",
        ("authorization",),
        rf"(?i:authorization)(?:{_ASSIGN}|{_QUOTE}, ?)(?:{_QUOTE})?{_SCHEME}?+{_VALUE}",
        (
            "curl -H 'Authorization: Bearer «{32}»'",
            '{"Authorization": "Basic «{22}==»"}',
            'req.Header.Set("Authorization", "token «{40x}»")',
        ),
        is_token,
    ),
    Rule(
        "authorization",
        ("bearer ",),
        r"(?i:bearer) (?P<quote>)(?P<secret>[\w.~+/|-]{15,4096}[\w=]=?)",
        ("send Bearer «{32}» with it",),
        is_long_token,
    ),
    Rule(
        "cookie",
        ("cookie",),
        rf"""(?i:cookie)(?:{_QUOTE})?: ?(?:{_QUOTE})?(?P<secret>[\w.-]{{1,60}}=[^\s"'`\\]{{8,4096}}"""
        r"""(?:(?<=;) [\w.-]{1,60}=[^\s"'`\\]{0,4096}){0,100})""",
        ("curl -H 'Cookie: «sid={32}; theme=dark»'", "Set-Cookie: «session={24};» HttpOnly"),
        is_literal,
    ),
    Rule(
        "password",
        ("://",),
        r"""://[^\s:/"'`\[]{0,128}+:(?P<secret>[^\s/"'`]{1,256}|(?![\d$*{]|port)[\w+/=%-]{1,256})@[\w\[${/]""",
        ("postgres://app:«{18}»@db.example.com/shop", "redis://:«p@ss»@cache:6379", "amqp://a:«b/{9}»@mq"),
        is_literal,
    ),
    Rule(
        "password",
        (":thin:",),
        r""":thin:\w{1,60}/(?P<secret>[^\s@"'`]{1,256})@""",
        ("jdbc:oracle:thin:scott/«hunter2»@db:1521",),
        is_literal,
    ),
    Rule(
        "token",
        ("://",),
        r"://(?P<quote>)(?P<secret>[\w-]{20,256}+)(?::|:x-oauth-basic)?@",
        ("https://«{40x}»@git.example.com/shop.git",),
        is_long_token,
    ),
    Rule(
        "password",
        ("--pass", "-password ", "-secret ", "-api-key ", "-apikey ", "-storepass "),
        rf"(?:--pass(?:word|wd|phrase)?|-password|-secret|-api-?key|-storepass) (?!-){_VALUE}",
        ("login --password «hunter2» --user ann", "deploy --client-secret '«{24}»'"),
        is_flag_value,
    ),
    Rule(
        "token",
        ("-token ", "authtoken ", "api key ", "this token ", "my token "),
        rf"(?i:-token|authtoken|api key|this token|my token) (?!-){_VALUE}",
        ("vercel --token «{24}»", "ngrok config add-authtoken «{40}»", "here is my API key «{32}»"),
        is_long_token,
    ),
    Rule(
        "password",
        ("mysql", "mariadb", "sshpass ", " login ", "redis-cli ", "mongosh ", "sqlcmd "),
        rf"(?:(?:mysql|mariadb){_SAME_COMMAND} -p|sshpass -p ?|(?: login|mongosh)(?= -){_SAME_COMMAND} -p "
        rf"|redis-cli{_SAME_COMMAND} -a |sqlcmd{_SAME_COMMAND} -P )(?!-){_VALUE}",
        (
            "mysql -u root -p«hunter2» shop",
            "sshpass -p '«hunter2»' ssh host",
            "docker login -u ann -p «hunter2» registry.example.com",
            "redis-cli -h cache -a «{20}» ping",
        ),
        is_literal,
    ),
    Rule(
        "password",
        ("echo ",),
        rf"echo (?:-n )?{_VALUE}(?:{_QUOTE})? ?\| ?"
        rf"(?:sudo -S|{_SAME_COMMAND}--(?:password-stdin|with-token))",
        ("echo '«hunter2»' | sudo -S ls", "echo «{20}» | docker login -u ann --password-stdin"),
        is_literal,
    ),
    Rule(
        "secret",
        ("secret set ",),
        rf"secret set {_SAME_COMMAND}(?:--body|--value|-b)[ =]{_VALUE}",
        ("gh secret set DEPLOY --body '«{24}»'",),
        is_literal,
    ),
    Rule(
        "password",
        ("auth=(", "basicauth("),
        rf"(?i:auth=|basicauth)\([^\n,()]{{1,80}}, ?(?={_QUOTE}){_VALUE}",
        ('requests.get(url, auth=("ann", "«hunter2»"))',),
        is_password,
    ),
    Rule(
        "password",
        ("curl ",),
        rf"""curl(?:[^\n|]|(?<=\\)\n){{0,400}}?\s(?:-[a-zA-Z]{{0,3}}u ?|--(?:proxy-)?user[ =])(?:{_QUOTE})?"""
        r"""[^\s:"']{0,128}+:(?P<secret>[^\s"'`\\]{1,256})""",
        (
            "curl -s -u ann:«hunter2» https://example.com",
            "curl https://example.com \\\n  --user 'ann:«{20}»'",
        ),
        is_literal,
    ),
    Rule(
        "password",
        ("identified by '", "password '"),
        r"(?:(?i:identified by)|PASSWORD|(?<=with )password) '(?P<secret>[^'\n]{1,256})'",
        ("CREATE USER ann WITH PASSWORD '«hunter2»';", "create user ann identified by '«hunter2»'"),
        is_literal,
    ),
    Rule(
        "password",
        ("password>", "secret>", "apikey>"),
        r"\w{6,8}>(?P<secret>[^<\s]{4,256})</",
        ("<password>«hunter2»</password>",),
        is_literal,
    ),
    Rule(
        "password",
        ("password ", "passphrase "),
        rf"(?i:pass(?:word|phrase)(?: for(?: [\w@.-]{{1,40}}){{1,3}}?)? (?:is|was|to):? ){_VALUE}",
        ("my password is «hunter2», thanks", 'the passphrase for the vault is "«correct horse»"'),
        is_spoken_password,
    ),
    Rule(
        "token",
        ("key is", "token is", "secret is", "password "),
        rf"(?i:(?:(?:(?<=api.)|(?<=my.)|(?<=secret.)|(?<=access.))key|token|secret) is:?|password) {_VALUE}",
        ("the API key is «{32}».", "machine example.com login ann password «{24}»"),
        is_long_token,
    ),
)
