"""Words too ordinary to name anything, in everyday English and in talk about software."""

import re
from functools import cache

from engram_store.text.plain import STOP_WORDS, word_set

# Words that can be no part of a concept: most verbs, adjectives and adverbs, and empty nouns.
FILLER = word_set("""
    able absent absolute absorb accept acceptable accumulate accurate achieve across actionable actual add
    addition additional address adjacent adjust adopt affect afraid aggressive ago agree ahead alive allow
    almost alone along alongside already alright alternative although always amazing ambiguous among amount
    analyse analyze anonymous another answer anybody anymore anyone anything anyway anywhere apart apparent
    appear applicable apply approach appropriate approve arbitrary area around arrive ask aspect assess assist
    assume assumption attempt available avoid aware away awesome awkward back bad bail bare basic baz
    beautiful became become began begin behave behind believe belong beside best better beyond big bigger
    biggest bit blind bogus bottom bring broad broke broken brought built buy came capable care careful carry
    case catch caught cause caveat certain chance change cheap choice choose chose chosen clarify clarity
    classic clean clear close coherent come common compare compatible complete complex comprehensive concern
    concise conclusion concrete confirm confuse consecutive conservative consider consistent consult contain
    continue contradict cool correct couple course cover create critical crucial current dangerous deal decide
    dedicated deep defensive define definite delete deliberate demand demonstrate depend derive describe
    descriptive despite detail detect determine differ difference different difficult dig dimension direct
    disable discard discover discuss distinct distinguish dive done dozen drive drop due duplicate earlier
    early easier easy effective efficient eight eighteen either eleven eligible eliminate elsewhere emit empty
    enable encounter end enough ensure entire equal equivalent especial essential establish etc even eventual
    ever every everyone everything everywhere exact examine example exceed excellent except excessive
    exclusive exercise exist expect expensive explain explicit explore expose express extensive extra fact
    fail fair fall false far fast feel fell felt few fifteen fifth fifty final find fine finish fire first fit
    five fix flat flip follow foo forever forget formal forty found four fourteen fourth free fresh fulfill
    full fundamental future gain gather gave general generate generic genuine get give given go goal goes gone
    good got graceful great grow guess half handle hang happen happy hard harden healthy heavy held hello help
    helpful hence hey hi high hit hmm hold honest honor hope however huge hundred hypothetical idea ideal
    identical identify ignore immediate implement implicit imply important impossible improve include
    incompatible incomplete inconsistent incorrect increase indeed independent indicate individual infer
    inherit initial inside insight inspect instead insufficient intend intent intentional interest introduce
    invalid investigate invoke involve irrelevant issue judge justify keep kept kick kind knew know known lack
    large last late later latest latter lazy lead lean learn least leave left legitimate less leverage lie
    lift lightweight like little live logical long look loose lose lost lot low lower made main maintain major
    make manual many matter maybe mean meaningful meant meanwhile medium mention mere million mind minimal
    minor mislead miss mistake modern modify moment move much multiple narrow natural near necessary need
    negative negligible neither never new next nice nine nineteen nit nobody none nope normal notable note
    nothing notice number obtain obvious occur odd offer official often oh ok okay old omit one operate
    opposite optional ordinary organize original otherwise outer outside overall part particular pass past pay
    per perfect perform perhaps permanent permit personal pick picture piece place plain plausible plus point
    portion positive possible potential powerful practical precede precise prefer premature prepare present
    preserve pretty prevent previous primary prior probable probably problem proceed produce proper propose
    prove provide pure purpose put question quick quiet quite qux ran rare rather reach reachable readable
    ready real realistic reality realize reason reasonable recent recommend reduce redundant refer refine
    reflect refuse regard regardless regular reject relate relative relevant reliable rely remain remember
    remove rename repeat replace represent require resolve respect respond responsible rest result retain
    retrieve return reusable reuse reveal revisit rework rewritten right risky robust rough run safe said
    satisfy save saw say second see seem seen send sense sensible sent separate serious set seven seventeen
    several sharp short show shown side significant silent similar simple simplify simply since single sit
    situation six sixteen skip slight slow small smart soft sole solid solution solve somehow someone
    something sometimes somewhat somewhere soon sorry sort sound speak special specific specify spend spent
    spot spread stand standard start stay step stick still stop straight straightforward stray strengthen
    strict strong stuck stuff subsequent substantial subtle succeed successful sufficient suggest suitable
    suppose sure survive suspect tackle take taken talk teach tell ten tend terrible thank therefore thin
    thing think third thirteen thirty thorough though thought thousand three throughout throw thus tidy tight
    tighten tiny today together told tolerate tomorrow took top total touch toward treat tricky trivial true
    truth try turn twelve twenty twice two typical unable unambiguous unblock unchanged unclear underlying
    underneath understand understood unexpected unique unknown unless unlike unnecessary unreachable unrelated
    unused unusual update upfront usable use useful usual valid valuable various verify versus viable visible
    visit vs wait want wasteful way weak weird welcome well went whatever whenever whereas wherever whichever
    whoever whole wide widen win wish won wonder work worse worst worth worthwhile wow wrap write written
    wrong wrote yeah yep yes yesterday yield zero
""")

# Fine inside a phrase ("shadow branch") or a longer name ("Claude Code"), but no name on their own.
GENERIC = word_set("""
    abort abstract acceptance access account accuracy act action active activity adapter admin advance
    advantage agent aggregate alert algorithm alias align alignment allocate allocation alpha ambiguity
    analysis anchor angle annotation app append application approval architectural architecture archive arg
    argument array article artifact assert assertion assessment asset assign assignment assistant assurance
    async attach attr attribute audience audit auth authenticate authentication author authorization authorize
    auto automatic availability average await backend background backup backward badge bar base baseline bash
    batch behavior behaviour bench benchmark benefit beta bin binary bind black blank block blocker blue board
    body bold book bool boolean boot border bound boundary box bracket branch break breakdown bridge brief
    browse browser bucket budget buf buffer bug build bulk bullet bump bundle button bypass byte cache
    calculate call callback caller cancel cancellation candidate canonical cap capability capacity capture
    card category center cfg chain challenge changelog channel chapter char character chart chat check
    checklist checkout child children chore chunk claim class clause cleanup click client clone closure cloud
    cluster code codebase collapse collect collection collision color colour column combination combine
    command comment commit community company comparison compatibility compilation compile completion
    complexity component compute concept concurrency concurrent condition conditional confidence config
    configuration configure confirmation conflict conn connect connection cons consistency console const
    constant constraint construct construction constructor consume consumption container content context
    contract contribute contribution contributor control controller convention conversation conversion convert
    copy core correctness cost count counter coverage crash creation cred credential criteria cross css ctx
    custom customer cut cwd cycle daily dark dashboard data database date day dead debug decision declare
    decode def default defer definition delay deletion deliver demo demote deny dep dependency deploy
    deployment depth description design desktop dest destination detection deterministic dev develop developer
    development device diagnose diagnosis diagnostic dialog dict diff dir direction directory discovery
    discussion disk dispatch display div doc document documentation domain double downgrade download
    downstream draft driver dry dst dump duplication duration dynamic echo edge edit editor effect efficiency
    effort element email embed encode endpoint enforce enforcement engine enhance enhancement enter entity
    entry enum env environment err error escape estimate evaluate event evidence exception exclude exclusion
    exec executable execute execution existence exit expand expansion expectation experience experiment expire
    explanation exploration export expression extend extension external extract extraction factor failure fake
    fallback fatal feat feature feedback fetch field figure file filename filesystem fill filter finalize
    finding fixture flag float flow flush fmt focus fold folder font footer force foreground fork form format
    forward foundation frame framework frequency front frontend func function functional functionality game
    gap gate generation git glob global graph gray green grep grid group growth guarantee guard guidance guide
    guideline hand handler hardcode hash head header health height helper heuristic hidden hide hierarchy
    highlight hint historical history hole home hook host hostname hot hour house human hypothesis icon
    identity idle idx image impact implementation import improvement inconsistency incremental index info
    information infrastructure init initialize inject injection inline inner input insert insertion inspection
    install installation instance instruction instrument int integer integrate integration interact
    interaction interactive interface intermediate internal interpret interrupt interval introduction
    invariant investigation invocation isolate item iter iterate iteration job join jump key keyboard keyword
    kill knowledge label land language latency launch layer layout leaf leak leftover legacy len length letter
    level lib library license life lifecycle light limit limitation line link lint linter list listen literal
    load local locate location lock log logger logic login lookup loop loss lowercase machine magic
    maintainability maintainer maintenance man manage management manager map mapping margin mark markdown
    marker master match math max maximum measure measurement mechanism member memory menu merge message meta
    metadata method metric middle middleware migrate migration milestone min minimize minimum minute mirror
    mismatch mobile mock modal mode model modification module monitor month mount msg multi mutate name
    namespace native nature nav navigate navigation nest net network newline nil nitpick node noise non
    normalize notification notify null numeric object objective observation observe occurrence offline offset
    online open operation operator opt optimization optimize option order org organization origin outcome
    outline output overflow overhead overlap overlay override overview overwrite owner ownership pack package
    pad page pair pane panel paper parallel param parameter parent parse parser partial password paste patch
    path pattern pause payload pending people percentage perf performance permission persist persistence
    persistent person phase phrase pin pipe pipeline pkg placeholder placement plan platform play plugin
    pointer policy polish poll pool populate popup port position post power practice pre precedence preference
    prefix prerequisite presence presentation press preview price principle print priority private probe proc
    process processor prod product production profile program progress project promise prompt proof prop
    propagate property proposal pros protect protection protocol provider proxy public publish pull push
    quality query queue quit quote race raise random range rank rate ratio rationale raw read reader readme
    rebase rebuild receive recommendation record recover recovery recreate recursive red redirect reduction
    ref refactor reference refinement refresh regex region register registration registry regression reinstall
    rejection relationship release reload remote removal render reopen reorder replacement replay reply repo
    report repository representation repro reproduce reproduction req request requirement rerun research reset
    resolution resource response responsibility restart restore restriction restructure resume retry reverse
    revert review reviewer rewrite risk robustness role rollback room root round route router routine row rule
    runner runtime safety sample sanity scale scan scenario schedule schema scheme scope score scratch screen
    screenshot script scroll search secret section secure security seed segment select selection selector self
    semantic sentence separation separator sequence sequential serve server service session setting setup
    severity shape share shell shift ship shortcut sibling sidebar sign signal signature simplification
    simulate site size skill slash sleep slice slot smoke snapshot snippet socket software source space span
    spawn spec specification speed split src stability stable stack stage stale standalone startup stash stat
    state statement static statistic status stderr stdin stdout storage store story str strategy stream string
    strip struct structural structure stub style sub subagent subcommand subdirectory subject submit subset
    substring subtask success suffix suggestion suite sum summarize summary support suppress surface swap
    sweep switch symbol symptom sync syntax system tab table tag tail target task team tech technical temp
    template temporary term terminal terminate test text theme theory thread threshold throwaway ticket tier
    time timeline timeout timer timestamp timing tip title tmp todo toggle token tone tool topic trace track
    trade tradeoff traffic transfer transform transition translate transport tree trigger trim trip
    troubleshoot truncate truncation trust tweak type typo undefined undo union unit unlock upgrade upload
    upstream usage user username util utility validate validation value var variable variant vendor verbose
    verdict verification version video view violation virtual visibility visual void walk wall warn warning
    watch water web website week weight white whitespace widget width window wire word workaround worker
    workflow workspace world wrapper writer www year yellow
""")

# Abbreviations, dates and keys that every project uses.
BOILERPLATE = word_set("""
    ai aka alt am api asap btw cd ci cli cmd cpu csv ctrl db dx eg eof esc faq fixme fyi gb gib gui html http
    https id ide ie imo io ip js json kb kib lgtm llm loc mb md mib ms mvp na nb os pid pm pr ps qa ram sdk
    tbd tl tldr toml tui txt ui uri url utc uuid ux wip xml yaml yml
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec mr mrs dr
""")

# With another common word, these make a phrase that is heard in every project: "test plan", "env var".
SHOP_TALK = word_set("""
    body bug code comment count dev error file local message mode name plan reference repo report review site
    size status structure suite test var
""")

_ALSO_NAMES = word_set("Go Express Windows")
_ENGLISH_LOOKING = re.compile(
    r"[A-Za-z][a-z]{3,}"
    r"(?:[ac]tions?|sions?|ilit(?:y|ies)|ness|ments?|[ae]nce|able|ive|i[sz]e|ous|ful|ing|ed|ly)"
)


@cache
def common_words() -> frozenset[str]:
    """All the lists, in lower case and with their inflections."""
    return _inflected(GENERIC).union(_filler_words(), BOILERPLATE, [word + "s" for word in BOILERPLATE])


def is_common(word: str) -> bool:
    return word.lower() in common_words() and word not in _ALSO_NAMES


def is_filler(word: str) -> bool:
    return word.lower() in _filler_words()


def is_plain_english(word: str) -> bool:
    """Whether a word that is in no list ends as English words do and names seldom do."""
    return _ENGLISH_LOOKING.fullmatch(word) is not None


@cache
def _filler_words() -> frozenset[str]:
    return (STOP_WORDS | _inflected(FILLER)) - GENERIC


def _inflected(words: frozenset[str]) -> frozenset[str]:
    return words.union(*map(_inflections, words))


def _inflections(word: str) -> list[str]:
    """Regular forms, and some that do not exist and do no harm."""
    bare, doubled = word.removesuffix("e"), word + word[-1]
    stem = word[:-1] + "i" if word[-1] == "y" and word[-2] not in "aeou" else bare
    forms = [word + "s", word + "ly", word + "ally", stem + "ly", stem + "ed", bare + "ing"]
    forms += doubled + "ed", doubled + "ing", stem + "es" if word[-1] in "ysxho" else word + "s"
    return [*forms, stem + "er", stem + "ers", stem + "est"] if len(word) > 3 else forms
