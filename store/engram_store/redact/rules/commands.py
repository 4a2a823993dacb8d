"""Secrets on command lines."""

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.syntax import CURL, QUOTE, SAME_COMMAND, VALUE
from engram_store.redact.rules.values import (
    is_flag_value,
    is_literal,
    is_long_token,
)


def _after(program: str, flags: str, sample: str) -> Rule:
    """The password that follows one of these flags of a program. Several programs are parted by `|`."""
    pattern = rf"(?<![A-Za-z])(?:{program})\w{{0,12}}+(?=\s){SAME_COMMAND}\s(?:{flags})(?!-){VALUE}"
    return Rule("password", tuple(program.split("|")), pattern, (sample,), is_literal)


_WORD = r"[^\s|;&-][^\s|;&]{0,200}+"

COMMAND_RULES = (
    Rule(
        "password",
        (
            "-pass",
            "--pwd ",
            "-secret ",
            "-api-key ",
            "-apikey ",
            "-storepass ",
            "-keypass ",
            "-secret-string ",
        ),
        r"(?:(?:(?<=-)|(?<=-db))-pass(?:wd|phrase)?|--pwd|-password|-secret(?:-string)?|-api-?key|-(?:store|key)pass)"
        rf" (?!-|\w{{0,40}}(?:Password|Secret|Token|Key) ){VALUE}",
        (
            "login --password «hunter2» --user ann",
            "deploy --client-secret '«{24}»'",
            "keytool -list -storepass «swordfish»",
            "aws secretsmanager create-secret --secret-string '«{24}»'",
        ),
        is_flag_value,
    ),
    Rule(
        "token",
        ("-token ", "authtoken ", "-key ", "--auth ", "vault login "),
        rf"(?:-token|authtoken|-key|--auth|vault login) (?!-){VALUE}",
        ("vercel --token «{24}»", "ngrok config add-authtoken «{40}»", "cast send --private-key «0x{64x}»"),
        is_long_token,
    ),
    _after("mysql|mariadb", "-p", "mysqldump -u root -p«hunter2» shop"),
    _after("sshpass", "(?<=sshpass )-p ?", "sshpass -p '«hunter2»' ssh host"),
    _after(
        "login",
        "(?<=login )-p |-(?:u|-username) \\S{1,100} -p ",
        "docker login -u ann -p «hunter2» example.com",
    ),
    _after("docker login|podman login|az login|oc login", "-p ", "docker login example.com -p «hunter2»"),
    _after(
        "mongosh|mongodump|mongorestore|mongoexport|mongoimport|cqlsh", "-p ", "mongodump -u ann -p «hunter2»"
    ),
    _after("redis-cli|valkey-cli", "-a |AUTH ", "redis-cli -h cache -a «{20}» ping"),
    _after("sqlcmd|mosquitto_|ipmitool|unzip|zip", "-P ", "sqlcmd -S db -U sa -P «hunter2»"),
    _after("7z|unrar", "-p", "7z x backup.7z -p«hunter2»"),
    _after("ldapsearch|ldapadd|ldapmodify|ldapwhoami", "-w ", "ldapsearch -D cn=admin -w «hunter2»"),
    _after(
        "add-generic-password|add-internet-password",
        "-w ",
        "security add-generic-password -a ann -w «hunter2»",
    ),
    _after("openssl", "-[kK] ", "openssl enc -aes-256-cbc -k «hunter2»"),
    _after("ssh-keygen", "-[NP] ", "ssh-keygen -t ed25519 -N '«correct horse»'"),
    _after(
        "htpasswd",
        rf"-\w{{0,3}}b\w{{0,3}}(?: -\w{{1,4}})?(?: {_WORD}){{1,2}} ",
        "htpasswd -bc users ann «hunter2»",
    ),
    _after("rabbitmqctl", rf"(?:add_user|change_password) {_WORD} ", "rabbitmqctl add_user ann «hunter2»"),
    _after("smbclient", r"-U [\w\\/.-]{1,80}%", "smbclient //nas/home -U ann%«hunter2»"),
    _after("lftp", r"-u [\w.@-]{1,80},", "lftp -u ann,«hunter2» example.com"),
    _after("secret set|secrets set", "(?:--body|--value|-b)[ =]", "gh secret set DEPLOY --body '«{24}»'"),
    Rule(
        "password",
        ("sqlplus ", "expdp ", "impdp "),
        r"""\w{5,7} (?:-\w )?\w{1,60}/(?P<secret>[^\s@"'`]{1,256})""",
        ("sqlplus scott/«hunter2»@orcl",),
        is_literal,
    ),
    Rule(
        "secret",
        ("--from-literal",),
        rf"--from-literal[= ][\w.-]{{1,80}}={VALUE}",
        ("kubectl create secret generic db --from-literal=dsn='«swordfish»'",),
        is_literal,
        behind=r"create secret (?:[^\n]|\\\n){1,180}",
    ),
    Rule(
        "secret",
        ("put-parameter",),
        rf"put-parameter(?={SAME_COMMAND}SecureString){SAME_COMMAND}--value[ =]{VALUE}",
        ("aws ssm put-parameter --name /db --value «hunter2» --type SecureString",),
        is_literal,
    ),
    Rule(
        "password",
        ("ConvertTo-SecureString ",),
        rf"ConvertTo-SecureString (?:-String )?(?={QUOTE}){VALUE}",
        ('ConvertTo-SecureString "«hunter2»" -AsPlainText -Force',),
        is_literal,
    ),
    Rule(
        "password",
        ("echo ", "printf "),
        rf"""(?:echo(?: -[ne])?|printf(?: ['"]?%s['"]?)?) {VALUE}(?:{QUOTE})? ?\| ?(?:sudo -\w?S"""
        rf"|{SAME_COMMAND}(?:--(?:password-stdin|with-token)|secrets? (?:set|put|create)|env add))",
        (
            "echo '«hunter2»' | sudo -S ls",
            "echo «{20}» | docker login -u ann --password-stdin",
            "printf '%s' '«{20}»' | npx wrangler secret put STRIPE",
        ),
        is_literal,
    ),
    Rule(
        "password",
        ("echo ",),
        r"""echo ['"]?[\w.-]{1,40}:(?P<secret>[^\s"'|]{1,256})['"]? ?\| ?(?:sudo )?chpasswd""",
        ("RUN echo 'root:«hunter2»' | chpasswd",),
        is_literal,
    ),
    Rule(
        "password",
        ("sudo -S", "--password-stdin"),
        rf"(?:sudo -S|--password-stdin){SAME_COMMAND}<<< ?{VALUE}",
        ("sudo -S ls <<< '«hunter2»'",),
        is_literal,
    ),
    Rule(
        "password",
        ("curl ", "curl.exe ", "http ", "https ", "xh "),
        rf"(?:{CURL}(?:-[a-zA-Z]{{0,3}}[uU] ?|--(?:proxy-)?user[ =])"
        rf"|\b(?:https?|xh){SAME_COMMAND} (?:-a |--auth[ =]))(?:{QUOTE})?"
        r"""[^\s:"'\[]{0,128}+:(?P<secret>[^\s"'`\\]{1,256})""",
        (
            "curl -s -u ann:«hunter2» https://example.com",
            "curl https://example.com \\\n  --user 'ann:«{20}»'",
            "http -a ann:«hunter2» example.com",
        ),
        is_literal,
    ),
    Rule(
        "token",
        ("curl ",),
        rf"{CURL}(?:-u|--user) (?P<quote>)(?:{QUOTE})?"
        r"""(?P<secret>[\w-]{16,256}+):(?![^\s"'])""",
        ("curl https://api.example.com -u «{32}»:",),
        is_long_token,
    ),
)
