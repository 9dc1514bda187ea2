"""Followers of live sites."""
