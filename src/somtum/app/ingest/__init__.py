"""Reading transcripts and handing their turns to the features that keep them."""
