"""Answer a question about the history itself from the query that knows it exactly, with no model."""
