"""Reading people's tables. Nothing here imports JAX, and `settings` imports no pandas."""
