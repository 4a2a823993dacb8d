"""A pager for long documents: blocks of Markdown, code and diffs, drawn only once they come into view."""
