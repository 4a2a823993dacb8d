"""Look after the archive: forget, purge, back up, repair, export, import and check it."""
