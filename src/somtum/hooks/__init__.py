"""The hook door: one handler for every event, behind two transports."""
