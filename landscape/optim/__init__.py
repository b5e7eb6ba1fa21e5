"""Update rules and the loop that drives them, for any JAX loss and pytree."""
