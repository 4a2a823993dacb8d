"""The memory as a library: no user interface, no chat model."""
