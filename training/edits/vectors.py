"""Word vectors from MiniLM's input embeddings."""

import numpy as np

from evenhand.edits.model.heads import WordVectors

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 128


def word_vectors() -> WordVectors:
    """The embeddings' leading principal components, at unit length, in eight bits."""
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    ids = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json")).get_vocab()
    tokens = [token for token in sorted(ids, key=ids.get) if not token.startswith("[unused")]
    weights = load_file(hf_hub_download(BASE, "model.safetensors"))
    table = weights["embeddings.word_embeddings.weight"][[ids[token] for token in tokens]]
    table -= table.mean(axis=0)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    table = table @ np.linalg.eigh(table.T @ table)[1][:, -WIDTH:]
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    vocabulary = np.frombuffer("\n".join(tokens).encode(), dtype=np.uint8)
    return WordVectors(vocabulary, np.round(table * 127).astype(np.int8))
