"""Facts derived from the stored evidence."""
