"""Putting right what is stored: correcting, forgetting, erasing and reviewing."""
