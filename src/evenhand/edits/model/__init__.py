"""From an edit's two texts to the log-odds of damage, and how that is fitted."""
