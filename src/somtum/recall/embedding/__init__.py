"""Ranking by meaning: the embedding model and its vectors."""
