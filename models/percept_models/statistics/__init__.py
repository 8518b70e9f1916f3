"""Every interval and test, written once. Needs no JAX."""
