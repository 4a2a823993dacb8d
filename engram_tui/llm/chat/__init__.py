"""The chat: from a message to a cited reply, with a model or without."""
