"""Small files that processes share: pauses, notices and the job queue."""
