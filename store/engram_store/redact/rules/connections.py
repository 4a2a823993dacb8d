"""Secrets in URLs, connection strings, HTTP headers, cookies and SQL."""

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.syntax import ASSIGN, CURL, QUOTE, VALUE
from engram_store.redact.rules.values import (
    is_literal,
    is_long_token,
    is_odd_word,
    is_password,
    is_session_cookie,
    is_token,
)

_SCHEME = r"(?i:(?:bearer|basic|token|bot|digest|api-?key|key|ssws|negotiate|ntlm) +)"
_COOKIE = r"""[\w.%-]{1,60}+=[^\s"'`\\;]{0,4096}+"""
# One value at least is long enough to be a secret.
_COOKIES = (
    rf"""(?=(?:{_COOKIE}; ?){{0,20}}?[\w.%-]{{1,60}}+=[^\s"'`\\;]{{8}})"""
    rf"""{_COOKIE}(?:; ?{_COOKIE}){{0,100}}"""
)

CONNECTION_RULES = (
    Rule(
        "password",
        ("@tcp(", "@tcp6(", "@unix(", "@cloudsql("),
        "@",
        ("app:«{16}»@tcp(db.example.com:3306)/shop", "root:«p@ss:w»@unix(/run/mysqld.sock)/shop"),
        is_literal,
        behind=r"""(?<![\w:/.-])[\w.-]{1,64}+:(?!//)(?P<secret>[^\s"'`]{1,200}+)""",
    ),
    Rule(
        "password",
        ("@",),
        r"@(?:[/(]\w|[A-Za-z\d][\w.-]{0,100}+(?::\d{2,5}\b|/\w))",
        ('sql.Open("mysql", "root:«hunter2»@/shop")', "proxy ann:«hunter2»@proxy.example.com:3128"),
        is_odd_word,
        behind=r"""(?<![\w/:.{-])[\w.-]{1,64}+:(?P<quote>)(?P<secret>[^\s"'`:/@]{6,100}+)""",
    ),
    Rule(
        "password",
        ("pwd={", "password={"),
        r"(?<=;)(?i:pwd|password)=(?P<secret>\{(?![\w.!]{1,60}\})[^\n}]{4,200}\})",
        ("Uid=sa;Pwd=«{Tr0u;b4dor}»;",),
    ),
    Rule(
        "signature",
        ("sig=", "signature="),
        rf"(?<=[?&-])(?i:sig|signature)={VALUE}",
        ("https://a.blob.core.windows.net/b?sv=2024&sig=«{43}%3D»", "&X-Amz-Signature=«{64x}»"),
        is_long_token,
    ),
    Rule(
        "authorization",
        ("authorization",),
        rf"(?i:authorization)(?:{ASSIGN}|{QUOTE}, ?)(?:{QUOTE})?{_SCHEME}?+{VALUE}",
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
        rf"(?i:cookie)(?:(?:{QUOTE})?: ?|(?<=--cookie)[= ]|(?:s? ?= ?|{QUOTE}, ?)(?={QUOTE}))(?:{QUOTE})?"
        rf"(?P<secret>{_COOKIES})",
        (
            "curl -H 'Cookie: «sid={32}; theme=dark»'",
            "Cookie: «a=1; sid={32}»",
            "Set-Cookie: «session={24}»; HttpOnly",
            "curl --cookie '«sid={32}»'",
        ),
        is_session_cookie,
    ),
    Rule(
        "cookie",
        ("curl",),
        rf"{CURL}-[a-zA-Z]{{0,3}}b ?\$?(?:{QUOTE})?(?P<secret>{_COOKIES})",
        (
            "curl -b '«sessionid={32}»' https://example.com",
            "curl https://example.com \\\n  -sb «a=1;id={24}»",
        ),
        is_session_cookie,
    ),
    Rule(
        "cookie",
        ("sessionid", "sessid", "connect.sid", "_session="),
        rf"(?:sessionid|SESS(?:ION)?ID|connect\.sid|_session){ASSIGN}(?![0-9a-f]{{8}}-){VALUE}",
        ("JSESSIONID=«{32U}»; Path=/", 'cookies={"sessionid": "«{32}»"}', "_shop_session=«{64}»"),
        is_long_token,
    ),
    Rule(
        "cookie",
        ("\tTRUE\t", "\tFALSE\t"),
        r"\t(?:TRUE|FALSE)\t\d{1,18}\t\S{1,100}\t(?P<secret>\S{8,4096})",
        (".example.com\tTRUE\t/\tFALSE\t0\tsid\t«{32}»",),
    ),
    Rule(
        "password",
        ("://",),
        r"""://[^\s:/"'`\[]{0,128}+:(?!\$\{|-\w*\})"""
        r"""(?P<secret>[^\s/"'`]{1,256}|(?![\d$*{]|port)[\w+/=%-]{1,256})@[\w\[${/]""",
        ("postgres://app:«{18}»@db.example.com/shop", "redis://:«p@ss»@cache:6379", "amqp://a:«b/{9}»@mq"),
        is_literal,
    ),
    Rule(
        "password",
        ("://",),
        r"""://[^\s:/"'`\[]{1,128}+:(?P<secret>\d{1,20}+[^\s"'`@/:]{1,60}/[^\s"'`@]{0,60})@\w""",
        ("postgres://app:«4x{6}/{9}»@db/shop",),
        is_literal,
    ),
    Rule(
        "password",
        ("://",),
        r"""(?<!http)(?<!https)(?<!ssh)(?<!git)://[^\s:/"'`\[]{0,128}+:"""
        r"""(?P<secret>[^\s"'`/@]{0,60}+@\w{0,60}+/[^\s"'`@?]{0,60}+)@\w""",
        ("postgres://app:«p@ss/{9}»@db/shop",),
        is_literal,
    ),
    Rule(
        "password",
        ("://",),
        r"://[\w.${}:-]{0,128}?:\$\{\w{1,60}:-(?P<secret>[^\s{}]{1,200})\}@",
        ("postgres://app:${DB:-«hunter2»}@db/shop", "postgres://${USER:-app}:${DB:-«hunter2»}@db/shop"),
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
        ("auth=(", "basicauth("),
        rf"(?i:auth=|basicauth)\([^\n,()]{{1,80}}, ?(?={QUOTE}){VALUE}",
        ('requests.get(url, auth=("ann", "«hunter2»"))',),
        is_password,
    ),
    Rule(
        "password",
        ("login(", "credential(", "credentials(", "authenticate(", "signin(", "wifi.begin("),
        rf"\w{{4,12}}(?:\.begin)?\([^\n,()]{{1,80}}, ?(?={QUOTE}){VALUE}",
        ('smtp.login("ann", "«hunter2»")', 'new NetworkCredential("ann", "«hunter2»")'),
        is_odd_word,
    ),
    Rule(
        "password",
        ("getconnection(", "mysqli_connect(", "new mysqli(", "new pdo("),
        rf"[\w ]{{7,14}}\((?:[^\n,()]{{1,200}}, ?){{2}}(?={QUOTE}){VALUE}",
        ('DriverManager.getConnection(url, "ann", "«swordfish»")', "new PDO($dsn, 'ann', '«hunter2»')"),
        is_password,
    ),
    Rule(
        "password",
        ("identified by ", "identified with "),
        rf"(?i:identified(?: with \w{{1,40}})? (?:by(?: password)?|as)) (?={QUOTE})(?!`){VALUE}",
        (
            "create user ann identified by '«swordfish»'",
            'IDENTIFIED WITH caching_sha2_password BY "«hunter2»";',
        ),
        is_literal,
    ),
    Rule(
        "password",
        ("identified by ", "password "),
        rf"(?i:identified by|password(?= N?{QUOTE})|password for \S{{1,100}} =) {VALUE}",
        (
            "CREATE USER ann IDENTIFIED BY «swordfish»;",
            "CREATE USER ann WITH PASSWORD '«hunter2»';",
            "alter role ann login password '«swordfish»';",
            "SET PASSWORD FOR 'ann'@'%' = '«hunter2»';",
        ),
        is_literal,
        behind=r"(?i:\b(?:(?:create|alter) (?:user|role|login)|grant)\s[^;]{1,100}|\bwith )"
        r"|\b(?:SET|LOGIN|ENCRYPTED) ",
    ),
)
