"""The English that the audit knows: word forms, negations, opposites and filler."""

from engram_store.text.plain import STOP_WORDS, word_set

NEGATIONS = word_set("""
    avoid avoided avoids ban banned cannot disallowed forbid forbidden forbids neither never no nobody none
    nor not nothing prohibited
""")

EMPTY_WORDS = STOP_WORDS | word_set("""
    actually allow allowed already always another anyone anything anyway around currently ensure etc even
    ever every everyone everything find get gets getting go goes going got happen happens however instead
    keep keeps kept like made make makes need needed needs new note one ones per rather really remember
    remain remains require required requires simply since someone something stay stays still sure take
    taken takes thing things use used uses using want wants way well whenever
""")

# Each line holds forms of one word that the stemmer does not join: irregular ones and abbreviations.
WORD_FORMS = """
    run ran
    send sent
    write wrote written
    build built
    rebuild rebuilt
    choose chose chosen
    buy bought
    pay paid payment
    show shown
    break broke broken
    meet met
    deploy deployment
    expire expiry
    fail failure
    daily day
    nightly night
    weekly week
    monthly month
    yearly year
    hourly hour
    minute min
    maximum max
    automatic auto
    directory dir
    repository repo
    database db
    configuration config
    documentation docs
    dependency deps
    application app
    environment env
    production prod
    authentication auth
    integer int
    pr pullrequest
"""

# Words of one line exclude each other: two sentences that differ in them say different things.
ALTERNATIVES = """
    before after
    enable disable
    on off
    start stop
    create delete
    add delete
    read write
    import export
    upload download
    encrypt decrypt
    include exclude
    increase decrease
    minimum maximum
    first second third fourth fifth last
    public private
    internal external
    frontend backend
    source target
    fast slow
    big small
    accept reject
    succeed fail
    manual automatic
    development staging production
    minute hourly daily weekly monthly yearly
    linux macos windows
    android ios
    monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
"""

_COUNTING = "two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(value) for value, word in enumerate(_COUNTING.split(), 2)}
NUMBERS |= {"fifteen": "15", "twenty": "20", "thirty": "30", "fifty": "50", "sixty": "60", "ninety": "90"}

PHRASES = {
    "backed up": "backup",
    "back up": "backup",
    "backs up": "backup",
    "pull request": "pullrequest",
    "sign off": "signoff",
    "signed off": "signoff",
    "signs off": "signoff",
    "set up": "setup",
    "at most": "maximum",
    "no more than": "maximum",
    "prior to": "before",
    "leave out": "without",
    "wi-fi": "wifi",
    "e-mail": "email",
    "n't": " not",
    "n’t": " not",
}
