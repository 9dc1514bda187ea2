"""From a source's verdicts and seeds to a new model, and its comparison with the one in use."""
