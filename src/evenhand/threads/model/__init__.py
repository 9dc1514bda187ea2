"""From a thread's posts to its labels, its status, its rank and a nudge."""
