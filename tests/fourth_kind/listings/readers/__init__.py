"""Listings from JSON Lines."""
