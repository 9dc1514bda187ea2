"""Help with writing a review, in the app and on a site's own pages."""

EMBED_PREFIX = "/embed/"
"""Routes under it are open, at a limited rate, to the pages of ``--embed-origin``."""
