"""Each paper's claims, and the checks that judge them on stored runs."""
