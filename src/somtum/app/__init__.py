"""Use cases: one function for each thing that a user can ask, shared by every interface."""
