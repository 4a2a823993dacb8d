"""The tags and set forms that Codex wraps around what people and models wrote."""

import html
import re

from engram_store.sources.actions import objects, text_at
from engram_store.sources.agents.codex.schema import fields_of
from engram_store.sources.common import tagged, without_injections, without_own_output, without_spans

# Codex's own context comes in the user's name, as a block that is one snake_case element.
_INJECTED = re.compile(
    r"<([a-z]++(?:[_-][a-z]++)++|skill)[ >].*</\1>|</?image\b[^>]*>|# AGENTS\.md instructions.*", re.DOTALL
)
_CONTEXT = ("<hook_prompt ", "<codex_internal_context ", "<environment_context>", "<user_instructions>")
_REVIEW = re.compile(r"Review the code changes against the base branch '([^'\s]+)'")
_REQUEST = "## My request for Codex:"


def without_injected_blocks(blocks: list[str]) -> str:
    return "\n".join(block for block in blocks if not _INJECTED.fullmatch(block))


def typed_text(text: str) -> str:
    """A user message less the open tabs and mentioned files that an editor puts before it."""
    text = without_injections(text)
    if text.startswith(("# ", "<")) and _REQUEST in text:
        return text.partition(_REQUEST)[2].strip()
    return "" if text.startswith(_CONTEXT) else text


def goal_in(block: str) -> str:
    """The objective in the context by which Codex keeps a model at a `/goal`."""
    is_goal = block.startswith(('<codex_internal_context source="goal"', "<goal_context>"))
    return (
        html.unescape(tagged(block, "objective") or tagged(block, "untrusted_objective")) if is_goal else ""
    )


def review_title(prompt: str, branch: str) -> str:
    """A title from the branch, since every `codex review` has the same prompt."""
    review = _REVIEW.match(prompt) if branch else None
    return f"Review {branch} against {review[1]}" if review else ""


def reply_and_plan(text: str) -> tuple[str, str]:
    plan = tagged(text, "proposed_plan") if "</proposed_plan>" in text else ""
    for tag in ("proposed_plan", "oai-mem-citation"):
        text = without_spans(text, f"<{tag}>", f"</{tag}>")
    return without_own_output(_review_as_prose(text) or text).strip(), plan


def _review_as_prose(text: str) -> str:
    """A code review is answered in JSON."""
    review = fields_of(text) if '"overall_correctness"' in text else {}
    findings = [
        f"{text_at(finding, 'title')} {_place(finding)}\n{text_at(finding, 'body')}"
        for finding in objects(review.get("findings"))
    ]
    return "\n\n".join(filter(None, [text_at(review, "overall_explanation"), *findings]))


def _place(finding: dict[str, object]) -> str:
    location = finding.get("code_location")
    return f"({text_at(location, 'absolute_file_path')})" if isinstance(location, dict) else ""
