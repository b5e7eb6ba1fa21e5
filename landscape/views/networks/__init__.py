"""The pages about a network."""
