"""Long work: ``runner`` starts each job in a ``worker``, and the other modules are the jobs."""
