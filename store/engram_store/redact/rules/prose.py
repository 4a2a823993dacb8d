"""Secrets that a person mentions in a sentence."""

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.syntax import VALUE
from engram_store.redact.rules.values import (
    is_long_token,
    is_odd_word,
    is_spoken_password,
)

PROSE_RULES = (
    Rule(
        "password",
        ("password ", "passphrase ", " pw is", " pwd is"),
        r"(?i:(?:pass(?:word|phrase)| pwd?)(?: (?:for|of|on)(?: [\w@.-]{1,40}){1,3}?)?"
        rf" (?:is(?: now)?|was|to|should be):? ){VALUE}",
        (
            "my password is «hunter2», thanks",
            "the password is «swordfish».",
            'the passphrase for the vault is "«correct horse»"',
        ),
        is_spoken_password,
    ),
    Rule(
        "password",
        ("password ",),
        rf"(?i:password)(?: for [^\n:]{{1,60}}:)? {{1,20}}+(?![(\[-]){VALUE}",
        ("log in as ann with password «Summer2024!»", "Password for staging: «hunter2»"),
        is_odd_word,
    ),
    Rule(
        "password",
        ("login:", "credentials", "creds", "log in with ", "login with "),
        r"(?i:login:|cred(?:ential)?s(?::| are)|log ?in with) `?[\w.@+-]{1,60}+`?(?: / |:)" + VALUE,
        ("credentials: admin / «hunter2»", "log in with ann@example.com:«hunter2»"),
        is_odd_word,
    ),
    Rule(
        "token",
        ("key is", "token is", "secret is", "api key ", "this token ", "my token "),
        r"(?i:(?:(?:(?<=api.)|(?<=my.)|(?<=secret.)|(?<=access.))key|token|secret) is:?"
        rf"|api key|this token|my token) (?!-){VALUE}",
        ("the API key is «{32}».", "here is my API key «{32}»"),
        is_long_token,
    ),
)
