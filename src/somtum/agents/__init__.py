"""What Somtum knows about each coding agent, one folder for each."""
