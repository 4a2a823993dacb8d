"""The forms of secret that redaction knows."""

from engram_store.ingest.secrets.context import CONTEXT_RULES
from engram_store.ingest.secrets.private_keys import PRIVATE_KEY_RULES
from engram_store.ingest.secrets.vendors import VENDOR_RULES

RULES = (*CONTEXT_RULES, *PRIVATE_KEY_RULES, *VENDOR_RULES)
