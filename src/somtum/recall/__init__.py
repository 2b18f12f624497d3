"""Finding the memories that matter now, and deciding whether to inject them."""
