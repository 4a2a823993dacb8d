"""The forms of secret that redaction knows."""

from engram_store.redact.rules.assignments import ASSIGNMENT_RULES
from engram_store.redact.rules.commands import COMMAND_RULES
from engram_store.redact.rules.config_files import CONFIG_FILE_RULES
from engram_store.redact.rules.connections import CONNECTION_RULES
from engram_store.redact.rules.named import NAMED_RULES
from engram_store.redact.rules.private_keys import PRIVATE_KEY_RULES
from engram_store.redact.rules.prose import PROSE_RULES
from engram_store.redact.rules.tables import TABLE_RULES
from engram_store.redact.rules.vendors import VENDOR_RULES

# From general to particular: of two rules that find one secret, the later names its marker.
RULES = (
    *PROSE_RULES,
    *TABLE_RULES,
    *CONFIG_FILE_RULES,
    *NAMED_RULES,
    *ASSIGNMENT_RULES,
    *COMMAND_RULES,
    *CONNECTION_RULES,
    *PRIVATE_KEY_RULES,
    *VENDOR_RULES,
)
