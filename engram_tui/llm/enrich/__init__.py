"""The model pass: jobs that a model does once for each text, within a budget."""
