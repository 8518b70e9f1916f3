"""MOS/LUS multisensory learning (Daee, Mirian & Ahmadabadi, 2014). See docs/localization.md.

`world`, `agents`, `exact` and `measures` need no JAX.
"""
