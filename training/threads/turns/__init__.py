"""What the turn model learns from, and how."""
