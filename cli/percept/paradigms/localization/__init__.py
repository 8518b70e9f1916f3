"""Learning to localise a target: what a finished run holds, for its own report and for the papers' claims."""
