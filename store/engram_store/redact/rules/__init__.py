"""The forms of secret that redaction knows."""

from engram_store.redact.rules.context import CONTEXT_RULES
from engram_store.redact.rules.private_keys import PRIVATE_KEY_RULES
from engram_store.redact.rules.vendors import VENDOR_RULES

RULES = (*CONTEXT_RULES, *PRIVATE_KEY_RULES, *VENDOR_RULES)
