"""MOS/LUS multisensory learning (Daee, Mirian & Ahmadabadi, 2014). See docs/localization.md.

`world`, `agents`, `exact`, `probe`, `measures` and `curves` need no JAX.
"""
