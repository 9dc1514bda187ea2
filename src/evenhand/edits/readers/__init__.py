"""Edits from exports, JSON Lines and live wikis. Start from ``inputs``."""
