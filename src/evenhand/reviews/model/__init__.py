"""From a review's text to clauses with aspects and sentiments."""
