"""Label studies: raters label a blind sample, and their majority is set against the model."""
