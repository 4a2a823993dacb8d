"""Words too ordinary to name anything, in everyday English and in talk about software."""

from functools import lru_cache

from engram_store.text import STOP_WORDS, word_set

# Words that can be no part of a concept: most verbs, adjectives and adverbs, and empty nouns.
FILLER = STOP_WORDS | word_set("""
    able absolute accept accurate achieve across actual add additional address adjust affect afraid agree
    ago ahead allow almost alone along already alright alternative although always amazing ambiguous among
    amount analyse analyze another answer anybody anymore anyone anything anyway anywhere apart apparent
    appear apply approach appropriate approve arbitrary area around arrive ask aspect assume attempt
    available avoid aware away awesome back bad bare basic beautiful became become began begin behave behind
    believe belong beside best better beyond big biggest bit bottom bring broad broke broken brought built
    came care careful carry case catch caught cause caveat certain chance change cheap choice choose chose
    chosen clarify clean clear close come common compare compatible complete complex comprehensive concern
    concise conclusion concrete confirm consider consistent contain continue cool correct couple course cover
    create critical crucial current decide dedicated deep define definite delete depend describe despite
    detail detect determine difference different difficult direct disable discover discuss distinct done
    drop due duplicate early easy eight either eliminate elsewhere emit empty enable end enough ensure entire
    equal equivalent especial essential etc even eventual ever every everyone everything everywhere exact
    examine example excellent except exist expect expensive explain explicit explore expose extra fact fail
    fair fall false far fast feel fell felt fifth final find fine finish first fit five fix follow forget
    found four fourth free fresh full future gave general generate generic genuine get give given go goal
    goes gone good got great guess half handle happen happy hard heavy held hello help helpful hence hey hi
    high hit hmm hold honest hope however huge idea ideal identical identify ignore immediate implement
    implicit important impossible improve include incorrect increase indeed independent indicate individual
    initial inside insight inspect instead intend intent intentional interest introduce invalid investigate
    invoke involve issue keep kept kind knew know known lack large last late latest latter lead learn least
    leave left less like little live long look lose lost lot low made main maintain major make manual many
    matter maybe mean meaningful meant meanwhile medium mention mere minimal minor miss mistake modify moment
    move much multiple narrow natural near necessary need neither never new next nice nine nit nobody none
    nope normal notable note nothing notice number obvious occur odd offer often oh ok okay old one optional
    original otherwise outside overall part particular pass past per perfect perform perhaps pick piece place
    plain plus point possible potential practical precise prefer prepare present preserve pretty prevent
    previous primary prior probable probably problem proceed produce proper propose prove provide pure purpose
    put question quick quite ran rare rather reach ready real realize reason reasonable recent recommend
    reduce redundant refer reflect regard regardless regular reject relate relevant rely remain remember
    remove rename repeat replace require resolve respect result retain return reuse right robust rough run
    safe said save saw say second see seem seen send sense sent separate serious set seven several short
    show shown side significant silent similar simple simplify simply since single situation six skip slight
    slow small smart solid solution solve somehow someone something sometimes somewhere soon sorry sort sound
    special specific specify standard start stay step still stop straight straightforward strict strong stuff
    subsequent subtle succeed successful sufficient suggest suppose sure take taken talk tell ten thank
    therefore thing think third thorough though thought three throughout throw thus tight tiny today together
    told tomorrow took top total touch toward treat tricky trivial true try turn twice two typical unable
    unchanged unclear underlying understand understood unexpected unique unknown unless unlike unnecessary
    unrelated unused update use useful usual valid various verify versus visible vs wait want way weak weird
    well went whatever whenever whereas wherever whole wide wish won wonder work worse worst worth wow wrap
    write written wrong wrote yeah yep yes yesterday zero
""")

# Fine inside a phrase ("shadow branch") or a longer name ("Claude Code"), but no name on their own.
GENERIC = word_set("""
    abort abstract access account act action active activity adapter admin advance advantage agent alert
    algorithm alias align alpha analysis anchor annotation app append application architecture archive arg
    argument array article artifact assert assertion assessment asset assign assistant async attach attribute
    audit auth authentication author auto automatic average await backend background backup backward badge
    bar base baseline batch behavior behaviour benchmark benefit beta binary bind black blank block blocker
    blue board body bold book bool boolean boot border bound boundary box branch break breakdown brief browse
    browser bucket budget buffer bug build bump bundle button bypass byte cache calculate call callback
    cancel cap capability capture card category center chain challenge changelog channel chapter char
    character chart chat check checklist checkout child chore chunk claim class cleanup click client clone
    cloud cluster code codebase collapse collect collection color column combine command comment commit
    community company comparison compatibility compile completion complexity component compute concept
    concurrency concurrent condition confidence config configuration configure conflict connect connection
    cons console const constant constraint construct consume container content context contract contribute
    control convention conversation conversion convert copy core correctness cost count coverage crash
    credential criteria cross css ctx custom customer cut cycle daily dark dashboard data database date day
    dead debug decision declare decode def default defer definition delay deliver demo deny dependency deploy
    deployment description design desktop destination detection dev develop developer development device
    diagnostic dialog dict diff dir direction directory disk dispatch display div doc document documentation
    domain double download draft driver dry dump duration dynamic edge edit editor effect efficiency effort
    element email embed encode endpoint enforce engine enhance enhancement enter entity entry enum env
    environment err error escape estimate evaluate event evidence exception exclude exec execute execution
    exit expand experience experiment explanation export expression extend extension external extract
    factor failure fake fallback feat feature feedback fetch field figure file filename fill filter fixture
    flag float flow flush focus folder font footer force fork form format forward foundation frame framework
    front frontend func function functionality game gap gate global graph gray green grep grid group guard
    guarantee guidance guide guideline hand handler hardcode hash head header health height helper hidden hide
    highlight hint history home hook host hour house human icon image impact implementation import
    improvement incremental index info information infrastructure init initialize inject inline inner input
    insert install installation instance instruction int integer integrate integration interactive interface
    internal introduction investigation item iteration job join key keyboard keyword label land language
    latency launch layer layout leak legacy len length level lib library license life lifecycle light limit
    limitation line link lint linter list listen load local locate location lock log logic login lookup loop
    machine maintenance man manage management manager map mark markdown marker master match max maximum
    measure mechanism member memory menu merge message meta metadata method metric middle middleware migrate
    migration milestone min minimum minute mirror mismatch mobile mock modal mode model module monitor month
    mount multi name namespace native navigate navigation nest net network nil node noise non notification
    null object objective observation observe offline offset online open operation optimization optimize
    option order org organization origin outcome outline output overlay override overview overwrite owner
    pack package pad page pair pane panel parallel param parameter parent parse parser partial password paste
    patch path pattern pause payload pending people performance permission persist person phase pin pipe
    pipeline plan platform play plugin pointer policy polish poll pool popup populate port position post
    power practice pre preference prefix prerequisite press preview price principle print priority private
    probe process prod product production profile program progress project promise prompt prop property
    proposal pros protect protocol provider proxy public publish pull push quality query queue quit quote
    race raise random range rate rationale raw read reader readme rebase rebuild receive recommendation
    record recover recovery red redirect ref refactor reference refresh regex region register registry
    regression release reload remote render reorder replacement replay reply repo report repository repro
    reproduce request requirement research reset resolution resource response restart restore resume retry
    reverse revert review reviewer rewrite risk role rollback root round route router routine row rule runner
    runtime safety sample scale scan scenario schedule schema scope score screen screenshot script scroll
    search secret section secure security seed select selection self semantic sequence serve server service
    session setting setup severity shape share shell shift ship shortcut sidebar sign signal signature site
    size skill sleep slice smoke snapshot socket source space span spawn spec speed split src stable stack
    stage stale stash stat state statement static status stderr stdin stdout storage store story strategy
    stream string strip struct structure stub style sub subagent subject submit success suffix suggestion
    suite summarize summary support surface swap sweep switch symbol symptom sync syntax system tab table
    tag tail target task team technical temp template temporary term terminal test text theme thread
    threshold ticket tier time timeline timeout timer timestamp tip title tmp todo toggle token tool topic
    trace track trade tradeoff traffic transfer transform transition transport tree trigger trim
    troubleshoot truncate trust tweak type typo undefined undo union unit upgrade upload upstream usage user
    username util utility validate validation value var variable variant vendor verbose verdict verification
    version video view visual void walk warn warning watch web website week weight white widget width window
    wire word workaround worker workflow workspace world wrapper writer year yellow
""")

# Abbreviations, dates and keys that every project uses.
BOILERPLATE = word_set("""
    ai aka alt am api asap btw cd ci cli cmd cpu csv ctrl db dx eg eof esc faq fixme fyi gb gui html http
    https id ide ie imo io ip json kb lgtm llm loc mb md ms mvp na nb os pm pr ps qa ram sdk tbd tl tldr toml
    kib mib gib tui txt ui uri url utc uuid ux wip xml yaml yml
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec mr mrs dr
""")

COMMON_WORDS = FILLER | GENERIC | BOILERPLATE
# A long word that ends like this is English, whether or not it is in the lists.
WORD_ENDINGS = tuple(
    word_set(
        "ation ations ction ctions sion ility ities ness ment ments ance ence able ible ive ize ous ful ing ed ly"
    )
)
_ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")),
    *(
        ("ly", ""),
        ("ally", ""),
        ("ily", "y"),
        ("er", ""),
        ("er", "e"),
        ("ier", "y"),
        ("est", ""),
        ("est", "e"),
    ),
)


@lru_cache(maxsize=1 << 15)
def is_common(word: str) -> bool:
    """Whether a word, in any case or inflection, is in one of the lists."""
    return not COMMON_WORDS.isdisjoint(_base_forms(word.lower()))


@lru_cache(maxsize=1 << 15)
def is_filler(word: str) -> bool:
    word = word.lower()
    return word not in GENERIC and not FILLER.isdisjoint(_base_forms(word))


def _base_forms(word: str) -> list[str]:
    forms = [word]
    for ending, replacement in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem) > (1 if ending in ("s", "ed", "ing") else 3):
            forms.append(stem + replacement)
            if ending in ("ed", "ing") and stem[-1] == stem[-2]:
                forms.append(stem[:-1])
    return forms
