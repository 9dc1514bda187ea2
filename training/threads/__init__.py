"""The recipes for the thread model: `teacher`, then `encoder`, then `fit`."""
