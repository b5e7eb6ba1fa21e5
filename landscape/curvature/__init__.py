"""Hessians, extreme eigenvalues and slices of any JAX loss or PyTorch model."""
