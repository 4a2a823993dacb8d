"""One module for each fact. `derive/registry.py` lists them."""
