"""The rules that read decisions out of a conversation, one module for each place that states them."""
