"""A toy kind, and a pattern for a real one: is this classified listing a scam?"""
