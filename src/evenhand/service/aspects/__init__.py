"""A reviews source's own aspects and seeds."""
