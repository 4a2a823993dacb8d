"""The English that the audit knows: words that mean the same, the opposite, or little."""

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

# Each line is one meaning. The first word stands for the rest.
SYNONYMS = """
    create generate
    delete remove erase purge drop discard wipe
    change modify alter edit update
    store save persist live hold held reside
    start begin launch boot
    stop halt terminate kill
    run execute ran
    send sent deliver dispatch
    write wrote written
    build built compile
    rebuild rebuilt
    choose chose chosen pick select
    buy bought purchase
    pay paid payment
    check verify validate confirm
    fix repair mend
    show display shown
    deploy deployment ship release rollout
    approve approval signoff
    rotate rotation
    retry reattempt
    expire expiry expiration lapse
    fail failure
    break broke broken
    limit cap maximum max
    own owner responsible
    prefer preference favour favor
    answer reply response respond
    short brief concise terse
    fast quick quickly
    big large huge
    small tiny
    daily day
    nightly night overnight
    weekly week
    monthly month
    yearly year annual annually
    hourly hour
    minute min
    manual manually hand
    automatic automatically auto
    folder directory dir
    repository repo
    database db
    configuration config settings
    documentation docs
    dependency deps
    application app
    environment env
    production prod
    authentication auth
    secret credential
    customer client
    bug defect
    picture image photo
    money monetary
    integer int
    meeting meet met
    invoice bill
    active current
    old outdated obsolete legacy
    email mail
    lint linter
    time timestamp
    above exceed
    amount sum
    spreadsheet sheet
    directly straight
    duplicate copy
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
    minimum limit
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
    "at most": "limit",
    "no more than": "limit",
    "prior to": "before",
    "leave out": "without",
    "wi-fi": "wifi",
    "e-mail": "email",
    "n't": " not",
    "n’t": " not",
}
