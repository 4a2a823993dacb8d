"""What a shell command is for: where it runs, whether it only looks around, and what counts as a rerun."""

import posixpath
import re
from functools import lru_cache

from msgspec import Struct

from engram_store.model.paths import portable
from engram_store.model.records import Action, Outcome
from engram_store.patterns import regex
from engram_store.sources.actions import absolute
from engram_store.sources.shell import Program, programs
from engram_store.text.plain import word_set

_LEADING_CD = regex(r"""\s*cd[ \t]+("[^"\n]*"|'[^'\n]*'|[^\s;&|]+)[ \t]*(?:&&|;|\n)\s*""")
_OUTPUT_TRIMMING = regex(r" (?:2>&1|\| ?(?:head|tail)(?: -n)?(?: ?[-+]?\d+)?)\Z")
_LOOKING = word_set("""
    [ [[ ] } : ack ag awk base64 basename bat cat cd cmp column comm cut date df diff dirname done du echo
    egrep elif esac exit export fd fgrep fi file find for case grep head hexdump id jq less ll ls lsof man nl
    od pgrep popd printenv printf ps pushd pwd read readlink realpath rg sed seq set sleep sort stat strings
    tail tee test tr tree true type uname uniq wc whereis which whoami xxd yq
    dir get-childitem get-content select-string
""")
_LOOKING_VERBS = {
    "git": word_set("""
        blame branch cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-remote
        ls-tree merge-base reflog remote rev-list rev-parse shortlog show show-ref status
    """),
    "go": word_set("doc env list version"),
    "docker": word_set("images inspect logs ps"),
    "kubectl": word_set("describe get logs"),
}
_LISTING_VERBS = word_set("checks diff list ls ready search show status view")
_ASKING_OPTIONS = word_set("--get --get-all --help --version")
_CHANGING_OPTIONS = {
    "sed": re.compile(r"-[Enr]*i|--in-place"),
    "find": re.compile("-delete"),
    "git": re.compile(r"(?:-[dDmM]|--delete|set-url|add)\Z"),
    "gh": re.compile(r"(?:-X|--method|-[fF])\Z"),
}
# The long patterns are left to `re` to compile on first use, since even an idle ingest imports this.
_REPORTS_FAILURE = (
    r"\n(?:(?:--- )?FAIL(?:ED)?\b|panic: |fatal: |[Ee]rror(?:\[\w+\])?: |Traceback |E   |\w+Error: |npm ERR! "
    r"|npm error |(?:vet: )?[\w./-]++(?<=[a-z])(?::\d+:\d+: (?!warning|note)|\(\d+,\d+\): error)"
    r"|=* ?[1-9]\d* failed|(?:\[INFO\] )?(?:BUILD|Build) FAIL|\d+ (?:examples?|tests?), [1-9]\d* failure"
    r"|Tests: +[1-9]\d* failed|(?:PHP )?Fatal error: |\*\* \([\w.]+Error\) |g?make(?:\[\d+\])?: \*\*\* "
    r"|Segmentation fault|collect2: error: |[\w./-]+\.java:\d+: error: )"
)
# Most commands are of this form, and one match is ten times as quick as parsing them.
_PLAIN_LOOK = (
    r"(?:sed -n|rg|grep|cat|ls|nl|head|tail|wc|echo|git (?:diff|status|log|show)) "
    r"""(?:[^;&|>\n'"`(\\]++|'[^']*+'|"(?:[^"\\]++|\\.)*+"|>(?:&1|/dev/null))*+"""
)
_PLAIN_LOOKS = rf"{_PLAIN_LOOK}(?:(?:\||&&|;) {_PLAIN_LOOK})*"
_NO_REAL_RUN = frozenset({"--collect-only", "--dry-run", "--list", "--no-run", "-list"})
_WHOLE_PROJECT = {".", "./", "./...", "..."}
_VERB = regex(r"[a-z][a-z:_-]*")


def folder_and_rest(command: str, cwd: str) -> tuple[str, str]:
    """The folder that a command starts by changing to, else `cwd`, and the command without that."""
    while (change := _LEADING_CD.match(command)) and "$" not in change[1] and change.end() < len(command):
        cwd, command = absolute(change[1].strip("\"'"), cwd), command[change.end() :]
    return portable(cwd), command.strip()


def without_output_trimming(command: str) -> str:
    """Without an ending such as `2>&1 | tail -20`, which agents vary between runs of one command."""
    while trimming := _OUTPUT_TRIMMING.search(command, max(len(command) - 24, 0)):
        command = command[: trimming.start()].rstrip()
    return command


def true_outcome(action: Action) -> Outcome:
    """A command that ends in `| tail` or `; echo done` exits with 0 even if its build or test failed."""
    command = action.target
    is_masked = action.outcome == "ok" and ("|" in command or ";" in command)
    return "failed" if is_masked and _reports_failure(command, action.output) else action.outcome


@lru_cache(1024)  # two facts ask of each command
def _reports_failure(command: str, output: str) -> bool:
    return bool(re.search(_REPORTS_FAILURE, f"\n{output}") and working_programs(command))


def working_programs(command: str) -> list[Program]:
    """Those that build, test or change something. A command with none only looks around."""
    if re.fullmatch(_PLAIN_LOOKS, command):
        return []
    return [program for program in programs(command) if not _only_looks(program)]


def _only_looks(program: Program) -> bool:
    name, arguments = program.name.lower(), program.arguments
    changing = _CHANGING_OPTIONS.get(name)
    if program.writes or (changing and any(map(changing.match, arguments))):
        return False
    if name in _LOOKING or not _ASKING_OPTIONS.isdisjoint(arguments):
        return True
    verbs = program.operands[:2]
    if verbs and (verbs[0] in _LOOKING_VERBS.get(name, ()) or (name, verbs[0]) == ("gh", "api")):
        return True
    return not _LISTING_VERBS.isdisjoint(verbs if name in ("gh", "git") else verbs[:1])


class Goal(Struct, frozen=True):
    """What a program was run for, apart from its options: `go test` on these paths and names."""

    program: str
    verb: str
    paths: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, program: Program) -> "Goal":
        operands = program.operands
        count = 2 if program.name == "gh" or operands[:1] == ["run"] else 1
        verbs = [word for word in operands[:count] if _VERB.fullmatch(word)]
        if program.name in ("git", "gh"):  # a second try often has another message or remote
            operands = []
        rest = {word for word in operands if word not in verbs} - _WHOLE_PROJECT
        if not _NO_REAL_RUN.isdisjoint(program.arguments) or program.arguments[:2] == ("test", "-c"):
            verbs.append("without running")
        paths = {word for word in rest if " " not in word and ("/" in word or "." in word)}
        return cls(program.name, " ".join(verbs), frozenset(map(_bare_path, paths)), frozenset(rest - paths))

    def covers(self, failed: "Goal", output: str) -> bool:
        """Whether this does again what failed with that output, or more. Another test's pass is no proof."""
        if (self.program, self.verb) != (failed.program, failed.verb):
            return False
        if not all(name in failed.names or name in output for name in self.names):
            return False
        return (
            not self.paths
            or any(path in output for path in self.paths)
            or (bool(failed.paths) and all(map(self._includes, failed.paths)))
        )

    def _includes(self, path: str) -> bool:
        return any(path == own or path.startswith((f"{own}/", f"{own}::")) for own in self.paths)


def _bare_path(path: str) -> str:
    return posixpath.normpath(path.removesuffix("/..."))
