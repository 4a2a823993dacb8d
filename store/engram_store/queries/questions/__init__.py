"""The queries. Each is listed in `queries/registry.py`."""
