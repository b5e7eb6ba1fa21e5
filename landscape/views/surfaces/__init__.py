"""The pages about a surface."""
