"""The prompt cache: answers to self-contained questions, served while their files are unchanged."""
