"""The rules that read decisions out of prompts, replies and actions, with no model."""
