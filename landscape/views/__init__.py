"""The pages: their registry, what each shows of a scene, and the types sent to the player."""
