"""Everything that talks to a chat model, and the chat, which also works without one."""
