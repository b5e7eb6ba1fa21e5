"""Pictures, videos and decks, which Matplotlib draws from a page's payload."""
