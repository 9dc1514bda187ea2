"""Text: the encoder, sentences, markup and language. Import from the modules."""
