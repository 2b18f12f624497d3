"""What Somtum knows about each coding agent: its transcripts and its settings."""
