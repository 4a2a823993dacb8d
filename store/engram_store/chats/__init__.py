"""Conversations with engram, and the recollections that they are consolidated into."""
