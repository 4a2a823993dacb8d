"""Read-only questions about memory, shared by the commands, the MCP tools, the screens and the chat.

`query` defines the seam, `questions/` has the queries and `registry` lists them. A query reads through a
`scoped.ScopedMemory`, whose parts (`overview`, `files`, `entities`, `latest`, `related`) live here too.
"""
