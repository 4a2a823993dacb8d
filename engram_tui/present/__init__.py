"""Results as JSON or text."""
