"""How a model or an agent is shown the evidence on a concept, and what it is asked to write."""

from engram_store.model.speakers import SPEAKERS
from engram_store.recall.packing import within
from engram_store.text.citations import quotable
from engram_store.wiki.articles import Dossier
from engram_store.wiki.material import day_of

BATCH = 5
GUIDANCE = """\
definition: one or two plain sentences on what it is in this developer's work.
history: one paragraph on how it evolved and why, in order.
Cite a concept's own numbered passages after each claim, as [1] or [2, 3]. State nothing that they do not."""

_LABEL_TOKENS = 12
_FEWEST_TOKENS = 25  # of a passage; less tells nothing


def evidence_text(dossier: Dossier, tokens: int) -> str:
    """Its passages share the tokens evenly."""
    share = max(tokens // len(dossier.exhibits) - _LABEL_TOKENS, _FEWEST_TOKENS)
    lines = [f"Concept: {dossier.name}"]
    for number, each in enumerate(dossier.exhibits, 1):
        source = (str(day_of(each.at) or ""), each.project, SPEAKERS[each.origin].to_model)
        text = within(quotable(each.text), share)
        lines.append(f"[{number}] {', '.join(filter(None, source))}: {text}")
    return "\n".join(lines)
