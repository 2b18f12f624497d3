"""What Somtum has done: figures, status, and what it sent and why."""
