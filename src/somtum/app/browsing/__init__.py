"""Looking things up: conversations, threads, files and lists."""
