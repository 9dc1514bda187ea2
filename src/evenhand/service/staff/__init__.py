"""Help a steward to say who is staff in a queue of threads."""
