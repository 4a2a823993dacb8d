"""Reads git repositories, and never writes to one."""
