"""What conversations said, and the context that is restored from it."""
