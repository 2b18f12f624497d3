"""Reading and redacting turns, for every feature that stores something of them."""
