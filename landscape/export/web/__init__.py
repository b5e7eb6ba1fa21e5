"""Pages that play with no server: one file, a notebook's player, and the static site."""
