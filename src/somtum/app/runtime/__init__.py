"""Opening stores, their upkeep, and the embedding model."""
