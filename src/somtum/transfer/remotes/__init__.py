"""The places that a store can sync with."""
