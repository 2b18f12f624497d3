"""The brief: how to work in a project, as the user's model gathers it from the journal."""
