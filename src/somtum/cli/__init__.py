"""The command line: parse a command, call one use case, print."""
