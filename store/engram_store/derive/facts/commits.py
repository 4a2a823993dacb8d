"""The commits, pushes and pull requests of each session, and the branch that its work went to."""

from collections import Counter
from collections.abc import Iterator, Sequence

from engram_store.derive.command_lines import folder_and_rest
from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.model.commits import SHORT_HASH, Commit, OtherCheckout, PullRequest, Push, WorkBranch
from engram_store.model.facts import FactRow, Node
from engram_store.model.paths import is_within, portable
from engram_store.model.records import Action, Passage
from engram_store.patterns import regex
from engram_store.sources.actions import absolute
from engram_store.sources.shell import Program, programs
from engram_store.text.names import entity_keys_in

_COMMITTING = frozenset({"commit", "cherry-pick", "revert"})
_TRACKED = _COMMITTING | {"checkout", "switch", "push"}  # the verbs worth parsing a command for
_COMMIT_LINE = regex(r"(?m)^\[(detached HEAD|\S+)(?: \(.+?\))? ([0-9a-f]{7,64})\] (.*)")
_LOG_LINE = regex(r"(?m)^([0-9a-f]{7,64}) (?:\(.+?\) )?(.+)")
_GIT_COMPLAINS = regex(r"(?m)^(?:fatal|error): ")
_NOT_COMMITTED = regex(rf"{_GIT_COMPLAINS.pattern}|nothing (?:added )?to commit|no changes added|Failed$")
_ON_BRANCH = regex(r"(?m)^(?:(?:Switched to(?: a new)? branch|Already on) '(.+)'|On branch (\S+))$")
_PUSHED = regex(r"(?m)^ (?:[ +] ?[0-9a-f]+\.{2,3}[0-9a-f]+|\* \[new branch\]) +(\S+) -> ")
_NOT_PUSHED = regex(rf"{_GIT_COMPLAINS.pattern}|\[(?:remote )?rejected\]")
_PULL_REQUEST = regex(r"https?://[\w.:-]+/[\w./-]+/(?:pull|pulls|pull-requests|merge_requests)/(\d+)")
_OPENS_PULL_REQUEST = regex(r"\b(?:pr|mr) create\b|\bhub pull-request|create_?(?:pull|merge)_?request")
_SCRATCH_FOLDER = regex(r"mktemp|/tmp/|\$\{?TMP")
_MOST_FILES = 50  # that a commit's node is tied to


class CommitsFact(Fact[FactRow]):
    """A later command can amend, push or name a commit, so all rows wait for `finish_session`."""

    name = "commits"
    version = 4

    def __init__(self) -> None:
        self._commits: list[Commit] = []
        self._nodes: list[Node] = []  # one for each commit
        self._pushes: list[Push] = []
        self._pull_requests: dict[str, PullRequest] = {}
        self._branches: dict[str, str] = {}  # what is checked out, by folder
        self._edited_on = ""  # the branch at the latest edit
        self._uncommitted: dict[str, int] = {}  # the passage of the prompt behind each edited file
        self._prompt = 0

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> list[FactRow]:
        cwd = portable(context.entry.cwd)
        self._branches.setdefault(cwd, context.entry.branch)
        for each in events:
            event, action = each.event, each.event.action
            if not each.passages:
                continue
            passage = each.passages[0]
            if event.kind == "prompt" and not event.thread:
                self._prompt = passage.id
            elif event.label == "pull-request":
                self._add_pull_request(event.text, "", self._branches[cwd], passage)
            elif action and action.outcome != "refused":
                self._read_action(action, passage, cwd)
        return []

    def _read_action(self, action: Action, passage: Passage, cwd: str) -> None:
        if action.kind == "edit" and action.outcome == "ok":
            self._edited_on = self._branches[cwd]
            self._uncommitted[action.target] = self._prompt
        elif action.kind == "other" and _OPENS_PULL_REQUEST.search(action.tool.lower()):
            self._add_pull_request(action.output, action.target, self._branches[cwd], passage)
        elif action.kind in ("git", "command"):
            self._read_command(action, passage, cwd)

    def _read_command(self, action: Action, passage: Passage, cwd: str) -> None:
        if "init" in action.git and _SCRATCH_FOLDER.search(action.target):
            return  # an experiment in a repository of its own
        if not _TRACKED.isdisjoint(action.git) or (action.git and "On branch" in action.output):
            self._read_git(action, passage, cwd)
        elif action.git:
            self._learn_hashes(action.output)
        if "://" in action.output and _opens_pull_request(action):
            opening = next((each for each in programs(action.target) if "create" in each.arguments), None)
            title, head = (opening.option("--title", "-t"), opening.option("--head")) if opening else ("", "")
            folder, _ = folder_and_rest(action.target, action.folder or cwd)
            branch = head or self._branches.get(_checkout(folder, cwd), "")
            self._add_pull_request(action.output, title, branch, passage)
        if "pr merge" in action.target and action.outcome == "ok":
            self._mark_merged(action)

    def _read_git(self, action: Action, passage: Passage, cwd: str) -> None:
        folder, _ = folder_and_rest(action.target, action.folder or cwd)
        calls = {each.operands[0]: each for each in programs(action.target) if _is_git(each)}
        if elsewhere := next((each.option("-C") for each in calls.values()), ""):
            folder = folder if "$" in elsewhere else portable(absolute(elsewhere, folder))
        checkout = _checkout(folder, cwd)
        if branch := _checked_out(action, calls.get("switch") or calls.get("checkout")):
            self._branches[checkout] = branch
        options = calls["commit"].arguments if "commit" in calls else ()
        if not _COMMITTING.isdisjoint(action.git) and {"--dry-run", "--help"}.isdisjoint(options):
            for commit in _commits_made(action, passage):
                commit.folder = checkout
                self._add_commit(commit, amends="--amend" in options)
        self._learn_hashes(action.output)
        if "push" in calls:
            self._add_pushes(action, calls["push"], passage, checkout)

    def _add_commit(self, commit: Commit, amends: bool) -> None:
        commit.branch = commit.branch or self._branches.get(commit.folder, "")
        self._branches[commit.folder] = commit.branch
        files = dict(list(self._uncommitted.items())[-_MOST_FILES:])
        self._uncommitted.clear()
        node = Node(kind="commit", files=tuple(files), passages=(commit.passage, *sorted({*files.values()})))
        last = self._commits[-1] if self._commits else None
        if amends and last and (last.folder, last.branch) == (commit.folder, commit.branch):
            last.amended = True
            commit.subject = commit.subject or last.subject
            node.files += self._nodes[-1].files
            node.passages += self._nodes[-1].passages
        self._commits.append(commit)
        self._nodes.append(node)

    def _learn_hashes(self, output: str) -> None:
        """`git commit -q` prints no hash, but a `git log --oneline` soon after does."""
        if unnamed := {each.subject: each for each in self._commits[-5:] if not each.hash}:
            for printed, subject in _LOG_LINE.findall(output):
                if commit := unnamed.pop(subject.strip(), None):
                    commit.hash, commit.key = printed, printed[:SHORT_HASH]

    def _add_pushes(self, action: Action, push: Program, passage: Passage, checkout: str) -> None:
        if not {"--dry-run", "-n", "--delete", "-d"}.isdisjoint(push.arguments):
            return
        branches = _PUSHED.findall(action.output)
        if not branches and action.outcome == "ok" and not _NOT_PUSHED.search(action.output):
            branches = [each.lstrip("+").partition(":")[0] for each in push.operands[2:]] or ["HEAD"]
        for name in branches:
            branch = self._branches.get(checkout, "") if name == "HEAD" or "$" in name else name
            self._pushes.append(Push(key=branch, at=passage.at, ref=passage.ref))
            for commit in self._commits:
                commit.pushed |= commit.branch == branch or (commit.folder == checkout and not commit.branch)

    def _add_pull_request(self, text: str, title: str, branch: str, passage: Passage) -> None:
        for found in list(_PULL_REQUEST.finditer(text))[-1:]:
            made = PullRequest(key=found[1], at=passage.at, url=found[0], branch=branch, ref=passage.ref)
            known = self._pull_requests.setdefault(found[0], made)
            if title:
                known.title, known.branch = title, branch

    def _mark_merged(self, action: Action) -> None:
        for program in programs(action.target):
            if program.operands[:2] == ["pr", "merge"] and "--auto" not in program.arguments:
                known, named = list(self._pull_requests.values()), program.operands[2:3]
                for each in known if named else known[-1:]:
                    each.merged |= not named or named[0] in (each.key, each.url, each.branch)

    def finish_session(self, context: Context) -> Iterator[FactRow]:
        yield from (*self._commits, *self._pushes, *self._pull_requests.values())
        for commit, node in zip(self._commits, self._nodes, strict=True):
            if not commit.amended:
                node.key, node.at, node.label = commit.key or commit.ref, commit.at, commit.subject
                node.entities = entity_keys_in(commit.subject)
                yield node
        cwd = portable(context.entry.cwd)
        for folder in sorted({each.folder for each in self._commits if not each.pushed} - {cwd}):
            yield OtherCheckout(key=folder)
        if (branch := self._work_branch(cwd)) not in ("", context.entry.branch):
            yield WorkBranch(key=branch)

    def _work_branch(self, cwd: str) -> str:
        """The one with most commits, those in the session's own checkout first; else the last edited on."""
        commits = [each for each in reversed(self._commits) if each.branch and not each.amended]
        own = [each for each in commits if each.folder == cwd]
        counts = Counter(each.branch for each in own or commits)
        return counts.most_common(1)[0][0] if counts else self._edited_on


def _opens_pull_request(action: Action) -> bool:
    """After a long description, the stored command may be cut off before its `gh pr create`."""
    is_cut = action.target.endswith("…")
    return bool(
        _OPENS_PULL_REQUEST.search(action.target)
        or (is_cut and _PULL_REQUEST.fullmatch(action.output.strip()))
    )


def _is_git(program: Program) -> bool:
    return program.name == "git" and bool(program.operands)


def _checkout(folder: str, cwd: str) -> str:
    """A folder below the session's is in the same checkout, unless it is a worktree."""
    return cwd if is_within(folder, cwd) and "worktrees/" not in folder[len(cwd) :] else folder


def _checked_out(action: Action, switch: Program | None) -> str:
    """The branch that a command says it is on, or changes to."""
    if said := _ON_BRANCH.findall(action.output):
        return str(max(said[-1]))
    if switch is None or not _has_switched(action, switch):
        return ""
    verb, *names = switch.operands
    creates = not {"-b", "-B", "-c", "--create"}.isdisjoint(switch.arguments)
    is_branch = creates or (verb == "switch" and "--detach" not in switch.arguments)
    return names[0] if is_branch and names and "$" not in names[0] else ""


def _has_switched(action: Action, switch: Program) -> bool:
    """A chain that begins with the switch, and fails with no complaint from git, failed later on."""
    if action.outcome == "failed":
        return programs(action.target)[0] == switch and not _GIT_COMPLAINS.search(action.output)
    return action.outcome == "ok" and "fatal: " not in action.output


def _commits_made(action: Action, passage: Passage) -> Iterator[Commit]:
    printed: list[tuple[str, str, str]] = _COMMIT_LINE.findall(action.output)
    if action.commit and not any(action.commit.startswith(short) for _, short, _ in printed):
        printed.insert(0, ("", action.commit, action.subject))  # its line was cut from the stored output
    succeeded = action.outcome == "ok" and not _NOT_COMMITTED.search(action.output)
    if not printed and succeeded and "commit" in action.git:
        printed.append(("", "", action.subject))
    for branch, short, subject in printed:
        yield Commit(
            key=short[:SHORT_HASH],
            at=passage.at,
            hash=short,
            subject=subject.strip(),
            branch="" if branch == "detached HEAD" else branch,
            ref=passage.ref,
            passage=passage.id,
        )
