"""engram's own colours. Stylesheets use only the variables that every Textual theme has."""

from textual.theme import BUILTIN_THEMES, Theme

AUTO = "auto"  # the setting that follows the terminal's background

DARK = Theme(
    "engram",
    primary="#8b93f8",
    secondary="#4fc4cf",
    accent="#f5b567",
    success="#6fd49a",
    warning="#f0c674",
    error="#f2798b",
    foreground="#d9dcea",
    background="#12141c",
    surface="#1a1d29",
    panel="#252939",
    variables={"text-primary": "#a5abfa", "text-secondary": "#6fd2db", "text-accent": "#f5b567"},
)
LIGHT = Theme(
    "engram-light",
    primary="#5156d6",
    secondary="#0f8794",
    accent="#c26a12",
    success="#1f9457",
    warning="#b07d12",
    error="#cc3a52",
    foreground="#262938",
    background="#fbfaf7",
    surface="#f1f0ec",
    panel="#e4e3e0",
    dark=False,
    variables={"text-primary": "#4549c4", "text-secondary": "#0b7480", "text-accent": "#a8570a"},
)

# The terminal's own colours cannot be blended, so an ANSI theme would hide the text under every tint.
OFFERED = (DARK, LIGHT, *(each for each in BUILTIN_THEMES.values() if not each.ansi))
