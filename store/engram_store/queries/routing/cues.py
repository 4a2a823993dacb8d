"""The words that show what a question wants from the history. Its subject and period are read apart."""

import re
from typing import Literal

Intent = Literal[
    "origin",
    "usage",
    "count",
    "ranking",
    "pull requests",
    "commits",
    "files",
    "first",
    "last",
    "open",
    "status",
    "evolution",
    "command",
    "fix",
    "latest",
    "decisions",
    "work",
]


class Cue:
    """It fits a question that matches all its patterns. The words they match are no part of the subject."""

    def __init__(
        self, intent: Intent, subject: Literal["never", "optional", "required"], *patterns: str
    ) -> None:
        self.intent: Intent = intent
        self.subject = subject
        self._patterns = [rf"(?i)(?<![\w/.-])(?:{each})(?![\w/-]|\.\w)" for each in patterns]

    def remove_from(self, text: str) -> str | None:
        """The rest of the question, or None if the cue does not fit."""
        if not all(re.search(pattern, text) for pattern in self._patterns):
            return None
        for start, end in [match.span() for each in self._patterns for match in re.finditer(each, text)]:
            text = text[:start] + " " * (end - start) + text[end:]
        return text


# What can be counted or ranked, and the words for it.
UNITS = {
    "pull request": r"prs?|pull[ -]requests?|merge requests?",
    "commit": r"commits?",
    "file": r"files?|modules?|hot ?spots?|churn",
    "command": r"commands?",
    "project": r"projects?|repos?|repositor(?:y|ies)|codebases?",
    "agent": r"agents?|assistants?|tools?",
    "model": r"models?",
    "day": r"days?|dates?",
    "week": r"weeks?",
    "month": r"months?",
    "session": r"sessions?|conversations?|chats?",
    "prompt": r"prompts?|messages?",
    "edit": r"edits",
    "decision": r"decisions?",
    "hour": r"hours?|(?<=much )time|(?<=how )long",
}

_ME = r"(?:i|we|you)"
_PERSONAL = r"i|we|you|my|our|me"
_SESSION, _PULL_REQUEST = UNITS["session"], UNITS["pull request"]
_SESSIONS = r"(?:sessions|conversations|chats)"
_ANY_UNIT = "|".join(UNITS.values())
_FILE = r"[\w./-]+\.[a-z]+\b"
_HOW_MANY = r"how many|number of|count(?: of)?|total"
_HOW_OFTEN = r"how (?:many times|often|frequently)"
_WHEN = (
    r"since when|when(?= (?:did|was|were|ha(?:ve|s|d)|exactly)\b)|(?<=remember )when|(?<=me )when"
    r"|how long (?:ago|since|ha(?:ve|s)(?: it been since)?)|how (?:old|recently)|date of"
    rf"|(?:what|which) (?:date|day|month|{_SESSION})|(?<!do )(?<!did )(?:first|last) time"
)
_EDIT = r"(?:edit|chang|touch|modif|updat|rewr[io]t|alter)\w*"
_MENTION = (
    r"(?:mention|discuss|involv|concern|referenc|relat)\w*|talk\w*|c[ao]mes? up|br(?:ing|ought) up|ask(?:ed)?"
    r"|about|deal\w* with|touch\w*|work\w* (?:on|with)|look\w* (?:at|into)|spen[dt]|appear\w*|show\w* up"
    r"|hit|r[au]n into|seen?|saw|us(?:e|ed|ing)|cover\w*|went into"
)
_BEGIN = (
    r"first|earliest|originally|start\w*|beg[aiu]n\w*|introduc\w+|add(?:ed)?|adopt\w*|creat(?:e|ed)|set up"
    r"|implement(?:ed)?|buil[dt]|wr[io]te|kick\w* off|br(?:ing|ought) in|c[ao]me (?:in|up)|appear\w*"
    r"|show\w* up|(?:switch|mov|migrat)\w* (?:over )?to|since when|how long ha(?:ve|s)(?! it been)|how old"
)
_LAST = r"last|latest|most recent(?:ly)?|newest|how recently|how long (?:has it been )?since|stop(?= working)"
_MOST = (
    r"most(?! recent)|mostly|top|busiest|biggest|largest|longest|hottest|heaviest|favou?rite|churn"
    r"|hot ?spots?|keep(?= \w+ing)|frequently"
)
_SPENDING = (
    r"token (?:use|usage|count|spend)|(?:output |input )?tokens|costs?|costl\w+|dollars?|money|bill(?:ed)?"
    r"|usage|expens\w+|priciest|spending"
    r"|(?:my|our|total|api) spend|how much(?! time)(?=.*\b(?:spen[dt]|pa(?:y|id)|burn\w*)\b)"
)
_OWN_SPENDING = rf"{_PERSONAL}|{_MOST}|{_HOW_MANY}|{_ANY_UNIT}|how much|costs?|usage|expensive|burn\w*"
_UNFINISHED = (
    r"un(?:finished|done|resolved|pushed|fixed|addressed)|incomplete|outstanding|to-?dos?"
    r"|loose (?:ends?|threads?)"
    r"|(?:left|remains?|remaining|still(?: \w+){0,3}) to (?:do|be done|finish)|still (?:open|pending)"
    r"|open (?:items?|tasks?|threads?|work|points?|loops?)|follow[ -]?ups?|half[ -](?:done|finished)"
    r"|le(?:ft|ave) (?:\w+ )?(?:open|hanging|for later)|(?<=did we )(?:skip or )?(?:defer|postpone|put off)"
    r"|(?<=is )(?:left|open|pending)(?= (?:on|for|in|with)\b)"
    r"|(?<=what )remains|next steps?|left ?overs?"
)
_MAYBE_UNFINISHED = (
    r"open|pending|left(?! off)|remain\w*|backlog|next|plate|deferred|postponed?|put off|parked|owe"
    r"|(?:not|never)(?: \w+){0,3} (?:finish\w*|done|complete\w*|push\w*|get|got)|(?:needs?|have|got) to do"
    r"|(?:come|get) back to|revisit|attention|dangling|hanging"
    r"|needs? (?:to|doing)|forg[eo]t\w*|should (?:i|we)(?= (?:do|work|tackle|focus))|in (?:progress|flight)"
    r"|action items?|(?:do|fix|for) (?:it )?later|my list|still (?:broken|failing|missing)|skip(?:ped)?"
)
_STATUS = (
    r"le(?:ft|ave) (?:\w+ )?off|(?:status|state of play|(?<=the )state|progress|latest|update) (?:of|on|with)"
    rf"|where (?:was|were|am|are) {_ME}|where(?=.* stands?\b)|stands?(?=\W*$| with| on)|how far (?:along|did)"
    rf"|where (?:did|had|have) {_ME} (?:stop\w*|g[eo]t(?: up)? to|leave|left)"
    rf"|(?:did|have) {_ME} (?:ever )?(?:finish|complete)\w*|how is(?=.* going)|going(?=\W*$)"
)
_MAYBE_STATUS = (
    r"status|middle of|pick\w* (?:\w+ )?up|resume|carry on|stopped|last|latest|most recent(?:ly)?|previous"
    rf"|(?:was|were|am|are) {_ME} (?:just |currently )?(?:doing|working|up to|on)|up to speed|state"
)
_EVOLUTION = (
    r"evol[uv]\w+|(?:history|(?:back)?story|life|arc|progression|time ?line) (?:of|behind|for)|chronolog\w+"
    r"|over (?:time|the (?:weeks|months|years))|(?:through|across) (?:the )?(?:sessions|versions)"
    r"|(?:stages|iterations|phases|versions)(?= .* through)|(?:go|went|gone|been) through(?=\W*$)"
    r"|(?:from )?(?:start|beginning) to (?:finish|end)|along the way|g[eo]t to where it is(?: now)?"
    rf"|(?:different )?approaches (?:did |have )?{_ME} (?:try|tried)|(?:get|go) from(?= .+ to )|^trace\b"
)
_CHANGE = (
    r"chang(?:e|ed|es)|develop(?:ed)?|gr[eo]wn?|progress(?:ed)?|shift(?:ed)?|unfold(?:ed)?|c[ao]me about"
)
_CHANGED = r"(?:changed|developed|grew|progressed|unfolded|came (?:about|to be))(?=\W*$)"
_OPEN = r"open(?:ed)?|creat(?:e|ed)|rais(?:e|ed)|submit(?:ted)?|ma[dk]e"
_COMMAND = r"(?:shell |terminal |exact )?(?:commands?(?: line)?|one-liner|incantation|invocation)"
_FIX = (
    r"fix(?:ed)?|(?:re)?solved?|solution|cured?|work(?:ed)? ?around|g[eo]t (?:rid of|past|around)|go away"
    r"|(?:seen?|hit|had|met|r[au]n into)(?=.* before\b)|(?:do|did) last time|getting(?=.* again\b)"
)
_WORK = (
    rf"(?:did|have|had|was|were) {_ME}(?: been)?(?: g[eo]t)? (?:do|done|doing|up to|work\w*|accomplish\w*)"
    rf"|{_ME} (?:did|worked|(?:have )?(?:done|been))|(?:my|our|recent) (?:work|sessions)|activit\w+"
)
_SUMMARY = r"summar\w+|recap|run-?down|catch me up|fill me in|work ?log|going on|what (?:happened|is new)"
LATEST_STATE = (
    r"(?<!^)now|nowadays|these days|current(?:ly)?|at (?:the moment|present)|(?:end\w*|wound) up|in the end"
    r"|final(?:ly)?|eventually|(?:settled?|land(?:ed)?) on|latest"
)
# The mark of a sentence that says how something became what it is.
CHANGE_TOLD = re.compile(
    r"(?i)\b(?:now|no longer|instead|from \S+ to|added|adds|changed|switched|moved?s?|replaced?s?"
    r"|renamed|removed|dropped|introduced|implemented|lowered|raised|reduced|bumped|split|defaults?|became|fixed|uses)\b"
)

# In order of precedence. Cues made of everyday words fit only a question with no other subject.
CUES = (
    Cue("usage", "never", _SPENDING, _OWN_SPENDING),
    Cue("usage", "never", r"(?:which|what) models?", rf"{_MOST}|(?:did|have) {_ME}(?: been)? us\w+"),
    Cue(
        "usage",
        "required",
        rf"(?:what|how much) (?:did|has)(?=.* cost)|how much did {_ME} spend",
        "cost|spend",
    ),
    Cue("count", "never", _HOW_MANY, _ANY_UNIT),
    Cue("count", "optional", r"how (?:much time|many hours|long)(?! ago)", rf"did {_ME} (?:spend|work)"),
    Cue("count", "required", rf"(?:{_HOW_MANY}|which|what|list|show)(?: \w+){{0,2}} {_SESSIONS}", _MENTION),
    Cue("count", "required", rf"(?:{_HOW_MANY}) (?:\w+ )?(?:{_SESSION}|days)", rf"{_PERSONAL}|{_MENTION}|on"),
    Cue("count", "required", rf"(?:{_HOW_MANY}) (?:edits|changes)(?=.* {_FILE})"),
    Cue("command", "required", _WHEN, _LAST, rf"{_ME}(?: last)? r[au]n(?! into)"),
    Cue("command", "required", rf"{_HOW_OFTEN} (?:did|have|do) {_ME} r[au]n(?! into)"),
    Cue("count", "required", rf"{_HOW_OFTEN} (?:did|ha(?:ve|s)|was|were)", rf"{_MENTION}|{_EDIT}"),
    Cue("files", "never", UNITS["file"], rf"{_EDIT}|{_MOST}|work\w*"),
    Cue("files", "never", _MOST, rf"{_EDIT}|code(?:base)?|parts?"),
    Cue("ranking", "never", _MOST, rf"{_ANY_UNIT}|when|active|productive"),
    Cue("ranking", "never", r"(?:which|what|list)(?: \w+)? (?:projects|repos|agents|days)"),
    Cue("pull requests", "never", _PULL_REQUEST),
    Cue(
        "pull requests",
        "required",
        rf"(?:which|what|any|list|many)(?: (?:was|is) the)? (?:{_PULL_REQUEST})(?: added| introduced)?",
    ),
    Cue(
        "pull requests", "required", rf"{_WHEN}|links?|url|number", _PULL_REQUEST, rf"{_PULL_REQUEST}|{_OPEN}"
    ),
    Cue("commits", "never", r"commit(?:s|ted)?|(?<=what )(?:landed|got (?:merged|in))"),
    Cue(
        "commits",
        "required",
        r"^(?:did|was|were|ha(?:s|ve)|is)",
        r"(?:get |got |been )?committed|which branch",
    ),
    Cue("commits", "required", r"(?:which|what) branch"),
    Cue("commits", "required", r"(?:which|what|list|show)(?: the| my)? commits?"),
    Cue("commits", "required", rf"(?:{_HOW_MANY}) commits", rf"(?:did|have) {_ME}|{_MENTION}"),
    Cue("commits", "required", rf"(?:did|have) {_ME} commit(?:ted)?"),
    Cue("last", "optional", _WHEN, _LAST, rf"{_LAST}|{_MENTION}|{_EDIT}"),
    Cue("last", "required", rf"who(?: last)? (?:{_EDIT})(?: last)?(?= {_FILE})"),
    Cue(
        "last",
        "required",
        rf"(?:{_LAST}) (?:mention|use|edit|change|(?:{_SESSION})(?: that (?:{_MENTION}))?)",
    ),
    Cue("last", "optional", r"how long ago", rf"did {_ME} (?:work on|discuss|talk about|{_EDIT})"),
    Cue("first", "optional", _WHEN, _BEGIN, rf"{_BEGIN}|{_MENTION}|{_EDIT}"),
    Cue("first", "never", r"first|earliest|oldest|how far back", rf"{_SESSION}|thing|history|memory"),
    Cue("first", "required", rf"(?:first|earliest) (?:mention|use|{_SESSION})"),
    Cue("count", "required", _WHEN, rf"did {_ME} (?:work on|discuss|talk about|touch|edit)"),
    Cue("commits", "required", rf"(?:when|what (?:day|date)) (?:did {_ME}|was|were)"),
    Cue("files", "required", r"(?:which|what) files", _EDIT),
    Cue("open", "optional", _UNFINISHED),
    Cue("status", "optional", _STATUS),
    Cue(
        "status",
        "optional",
        r"^(?:is|are)(?! there)",
        r"(?:done|finished|completed?)(?=(?: yet| now| already)?\W*$)",
    ),
    Cue("status", "required", r"^ha(?:s|ve)", r"been (?:done|finished|completed)(?=(?: yet)?\W*$)"),
    Cue("status", "required", r"(?:catch me up|fill me in|up to speed) (?:on|with)"),
    Cue("open", "never", _MAYBE_UNFINISHED),
    Cue("evolution", "optional", _EVOLUTION, rf"{_EVOLUTION}|{_CHANGE}|trace|walk"),
    Cue("evolution", "optional", rf"how (?:did|ha(?:s|ve))(?! {_ME}\b)", _CHANGE),
    Cue("evolution", "required", rf"how(?! (?:do|is|are|much|many|often|did|ha(?:s|ve)|{_ME})\b)", _CHANGED),
    Cue("evolution", "required", r"(?<!the )(?:history|time ?line)(?=\W*$)", r"^(?:what is|show|give)"),
    Cue(
        "evolution",
        "required",
        rf"(?:changed|made|happened|done) (?:in|to)(?= {_FILE})",
        r"what(?: changes)?",
    ),
    Cue("evolution", "required", r"what (?:has )?changed (?:about|with)"),
    Cue("command", "optional", rf"(?:^|(?:what|which) (?:(?:was|is|were|are) (?:the|that) )?){_COMMAND}"),
    Cue("command", "required", rf"{_COMMAND}(?= (?:that )?{_ME} (?:r[au]n|used?))"),
    Cue("command", "required", rf"(?:the|that) {_COMMAND}(?= (?:to|for)\b)"),
    Cue("command", "required", r"what (?:was|is) (?:the|that)(?= \S+ (?:command|one-liner))", _COMMAND),
    Cue("command", "required", rf"(?:how|what) (?:did|do) {_ME} (?:run|invoke|type)"),
    Cue("fix", "required", _FIX),
    Cue("latest", "required", LATEST_STATE),
    Cue("decisions", "never", r"decisions|decided?|choices"),
    Cue("status", "never", _MAYBE_STATUS),
    Cue("last", "never", rf"(?:last|final) (?:thing|{_SESSION})"),
    Cue("work", "optional", _WORK),
    Cue("work", "never", _SUMMARY),
    Cue("work", "never", rf"(?:which|what|list|show)(?: \w+){{0,2}} {_SESSIONS}"),
    Cue("work", "never", rf"what (?:did|do|have) {_ME} used?(?= for\W*$)"),  # "what did I use Codex for?"
)

# A question that asks for a reason or how something works, or for two things, wants what was said.
ABOUT_CONTENT = re.compile(
    r"(?i)\b(?:why|how come|reasons?|rationale|instead of|what if|supposed to"
    r"|(?<=, )and (?:what|how|which|when|where|did)|(?:what|where) does(?! .*(?:stand|churn))"
    r"|how (?:does|should|to|(?:do|can)(?! (?:i|we) (?:run|invoke|fix|solve))|are(?! we)|is(?! .* going)))\b"
)
