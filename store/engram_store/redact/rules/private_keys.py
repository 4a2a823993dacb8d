"""Private keys, however a transcript has cut, quoted or numbered their lines."""

from engram_store.redact.rules.rule import Rule
from engram_store.text.plain import Span

# Between two lines of a key there may be a diff sign, a line number, a file name, quotes or a header.
_GAP = r"(?:(?!----)[\s\S]){0,160}"
_BODY = rf"(?:{_GAP}?[A-Za-z0-9+/]{{40,}}+={{0,2}})++"
_LAST_LINE = r"(?:\\{1,4}[rn]|[^A-Za-z]){1,20}+[A-Za-z0-9+/]{1,39}+={0,2}(?=[\n\"'\\]|\Z)"
_REST = rf"{_BODY}(?:{_GAP}(?=----[- ]END)|{_LAST_LINE})?"
_SHORT_BODY = r"[\w+/=\s\\]{16,8000}+(?=-----END)"
_BEGIN, _END = "-----BEGIN", "-----END"
_LONGEST_KEY = 16_000


class _KeyEnding(Rule):
    """Finds the lines before the end of a key whose start is missing, reading from right to left."""

    def find(self, text: str, at: int) -> list[Span]:
        if "PRIVATE KEY" not in text[at : at + 32] or text.endswith("]", 0, at):
            return []
        earliest = max(0, at - _LONGEST_KEY)
        before = text[max(earliest, text.rfind(_END, earliest, at)) : at]
        match = self.regex.match(before[::-1])
        return [(at - match.end(), at)] if match else []


PRIVATE_KEY_RULES = (
    Rule(
        "private-key",
        ("private key--", "private key --", "private key block--"),
        r"(?<!END )(?<!END .. )(?<!END ... )(?<!END ....... )(?<!END ......... )"
        rf"PRIVATE KEY(?: BLOCK)? ?-{{4,5}}+(?!\[redacted)(?P<secret>{_REST}|{_SHORT_BODY})",
        (
            _BEGIN + " RSA PRIVATE KEY-----«\n{64}\n{64}\n{10}==\n»" + _END + " RSA PRIVATE KEY-----",
            _BEGIN + " PRIVATE KEY-----«\\n{64}\\n{64}\\n{8}\\n»" + _END + " PRIVATE KEY-----\\n",
            _BEGIN + " PRIVATE KEY-----«\n{24}\n{24}\n»" + _END + " PRIVATE KEY-----",
            _BEGIN + " EC PRIVATE KEY-----«\n+{64}\n+{64}\n+{20}»",
            _BEGIN + " OPENSSH PRIVATE KEY-----«\n     2\t{70}\n     3→{70}»\n\nThat is all of it.",
            _BEGIN + " RSA PRIVATE KEY-----«\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{32U}\n\n{64}»",
            _BEGIN + " PGP PRIVATE KEY BLOCK-----«\nkeys/a.asc:2:\nkeys/a.asc:3:{64}\nkeys/a.asc:4:{64}»",
        ),
    ),
    _KeyEnding(
        "private-key",
        (_END,),
        _BODY,
        ("$ tail -4 id_rsa\n«{64}\n{64}\n{12}=\n»" + _END + " RSA PRIVATE KEY-----",),
    ),
    Rule(
        "private-key",
        ("private-lines: ",),
        rf"Private-Lines: \d{{1,3}}+(?!\[redacted)(?P<secret>{_REST})",
        ("Private-Lines: 2«\n{64}\n{64}»",),
    ),
    # How PKCS #1, PKCS #8 and OpenSSH keys start without their armour, and any PEM file encoded again.
    Rule(
        "private-key",
        ("MII", "b3BlbnNzaC1rZXk", "LS0tLS1CRUdJTi"),
        r"(?P<secret>(?=MII\w{3}IBA(?:AK[BC]|DANBgkq)|b3BlbnNzaC1rZXk"
        r"|LS0tLS1CRUdJTi(?:BSU0EgUFJJ|BQUklWQVRF|BFQyBQUklW|BPUEVOU1NI))"
        rf"[A-Za-z0-9+/]{{40,}}+={{0,2}}(?:{_REST})?)",
        ("«MIIEow" + "IBAAKCAQEA{48}\n{64}»", "client-key-data: «LS0tLS1CRUdJTi" + "BSU0EgUFJJ{300}»"),
    ),
)
