"""ABA streaming: what a table of listeners' reports means, its guards, and the tables and figures that describe it."""
