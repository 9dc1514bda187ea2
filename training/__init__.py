"""The recipes that rebuild every shipped model. See docs/architecture.md."""
