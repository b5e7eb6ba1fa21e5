"""Functions traced by JAX into lists of scalar operations, which a browser can run."""
