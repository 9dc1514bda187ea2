"""The recipes that rebuild every shipped model. See docs/training.md."""
