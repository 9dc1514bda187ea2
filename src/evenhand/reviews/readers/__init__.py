"""Reviews from tables and exports. Start from ``inputs``."""
