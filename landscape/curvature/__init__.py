"""Hessians, extreme eigenvalues and slices of any JAX loss of any pytree."""
