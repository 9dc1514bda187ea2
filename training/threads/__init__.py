"""The recipes for the thread model: `encoder`, then `fit`."""
