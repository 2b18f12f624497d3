"""Sync between devices, through a mailbox that only holds files."""
