"""The embedded database. Each module's functions take a connection, so they share transactions."""

from evenhand.service.store.database import Store

__all__ = ["Store"]
