"""Jobs on plain Markdown: compiling the wiki and auditing notes."""
