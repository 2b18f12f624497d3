"""Asking the user's model, by whichever backend they have, under the daily cap."""
