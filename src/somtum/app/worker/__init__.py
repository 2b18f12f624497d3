"""The one detached process that does slow work, and exits when the queue is empty."""
