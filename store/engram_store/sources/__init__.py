"""Files in, records out: agents' sessions, chat exports and notes."""
