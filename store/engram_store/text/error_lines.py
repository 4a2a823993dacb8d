"""Find the lines of a command's output that state an error, and what stays the same when it happens again."""

import re
from functools import lru_cache
from itertools import pairwise

from engram_store.text.plain import word_set

LONGEST_LINE = 300
_MOST_WORDS = 24

_STATES_ERROR = re.compile(
    r"error\b|exception\b|\berr!|^e  |fatal|panic|\bfail(?:ed|ure)?\b|denied|refused|not found|no such "
    r"|undefined|cannot |can't |could not |couldn't |unable to |timed out|rejected|conflict|^[✗✘×●]"
    r"|\.\w+:\d+(?::\d+)?:? \S|^(?:\[error\] +)?symbol: "
)
# Totals, stack frames and quoted source code. This and the pattern above match lines in lower case.
_NO_ERROR = re.compile(
    r"^(?:(?:ok|fail|(?:--- )?pass:?|=== run|#|\$|>|at|assert|func|raise|except|return|hint:|note:|file)\s"
    r"|\d* *\||g?make(?:\[\d+\])?: \*\*\* \["
    r"|npm (?:err!|error) (?:code|path|errno|syscall|command|workspace))"
    r"|\d (?:\w+ )?(?:failed|errors?|failures?|passed)\b|complete log of this run|too many errors"
    r"|above exception|tool call\b.*errored|\{$|^\(\w+ \d[\w.-]*\) \S+:\d+: "
)
_CONSEQUENCE = re.compile(
    r"^(?:--- FAIL:|FAILED(?! \S+ - )|FAIL:|[✗✘×●]) |::\S+ FAILED|could not compile|[Cc]ommand failed"
    r"|exited with|non-zero exit|failed to (?:push some refs|write commit object)"
    r"|ld returned \d|subprocess-exited|did not run successfully|metadata-generation-failed"
    r"|cannot find symbol$|Failed to execute goal|Execution failed for task|test failed, to rerun"
    r"|^Failure/Error: "
)
# The message is on the next line, as in a Rust panic or an RSpec failure.
_HEADING = re.compile(r"(?:thread .* panicked at \S+|[\w.:]+(?:Error|Exception)):")
_PREFIX = re.compile(r"(?:FAILED|ERROR) \S+ - |\[[\w:.-]+\] +")  # pytest's test id, a task runner's label
_TIME_OR_ADDRESS = re.compile(
    r"\b\w++://[^\s'\"]*|\b\d[\d/T-]*+(?::\d\d)+[\d.,+:-]*Z?(?: UTC| GMT| [AP]M)?"
    r"|(?<![^\s'\"(\[=])[^\s'\"()\[=:]*+(?:(?::\\[^\s:]*)?(?::\d+)+|\(\d+,\d+\)|:\(\.text\S*\))"
    r"|\bline \d+|\[[0-9a-f]*:[0-9a-f:]+\]|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d+ )?)?"
    r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) +\d+"
)
_PATH = re.compile(
    r"(?<![^\s'\"`(\[=])(?:(?:[A-Za-z]:|~|\.\.?)?[/\\][^\s'\"`:,)\]]+|[\w.@-]+[/\\][\w./\\@-]*\.[a-z]{1,5}\b)"
)
_HTTP_STATUS = re.compile(r"(?i:http\S*|status|code|error|returned):? ([45]\d\d)\b|\b([45]\d\d) (?=\(?[A-Z])")
_NUMBER = re.compile(r"\d.*|(?=.*\d)[0-9a-f]{6,}|localhost")
_LABELS = word_set("e err error fatal npm vet bash zsh sh eval level msg uncaught")
_GENERIC = _LABELS | word_set("""
    a an and assert assertion assertionerror at be build call can cannot code command denied directory
    eacces enoent errno errors exception exist exit fail failed failure failures false file filenotfounderror
    find for found in is last module most no none not occurred of open or os panic permission
    permissionerror recent run s setup stat status such t task test tests the to traceback true was with does
""")


def error_lines(output: str) -> dict[str, str]:
    """The lines that state an error, in order, by their signature."""
    pairs = pairwise(["", *_lines(output)])
    return _by_signature(
        [line for before, line in pairs if _STATES_ERROR.search(line.lower()) or _HEADING.fullmatch(before)]
    )


def outer_lines(output: str) -> dict[str, str]:
    """For a failure that no line states in known words: the first line and the last two."""
    lines = _lines(output)
    return _by_signature(lines[:2] + lines[2:][-2:])


def is_consequence(line: str) -> bool:
    """Whether it says only what failed, such as a test or a push, which can have many causes."""
    return bool(_CONSEQUENCE.search(line) or _HEADING.fullmatch(line))


@lru_cache(1024)  # a failing command is run again and again
def signature(line: str) -> str:
    """An error's words without paths, numbers, addresses and times. Empty if they could be any error's."""
    line = line[prefix.end() :] if (prefix := _PREFIX.match(line)) else line
    line = _HTTP_STATUS.sub(lambda status: f" http{status[1] or status[2]} ", _TIME_OR_ADDRESS.sub(" ", line))
    words = _words(_PATH.sub(" ", line))
    if _GENERIC.issuperset(words):  # only the file's name tells one "No such file" from another
        words = _words(_PATH.sub(lambda path: re.split(r"[/\\]", path[0])[-1], line))
    return "" if _GENERIC.issuperset(words) else " ".join(words[:_MOST_WORDS])


def _words(text: str) -> list[str]:
    words = [word for word in re.findall(r"\w+", text.lower()) if not _NUMBER.fullmatch(word)]
    while words and words[0] in _LABELS:
        del words[0]
    return words


def _lines(output: str) -> list[str]:
    lines = (line.strip()[:LONGEST_LINE] for line in output.splitlines())
    return [line for line in lines if len(line) > 1]


def _by_signature(lines: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in lines:
        if not _NO_ERROR.search(line.lower()) and (words := signature(line)):
            found.setdefault(words, line)
    return found
