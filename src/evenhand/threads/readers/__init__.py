"""Threads from every forum's export, and from live sites. Start from ``inputs``."""
