"""What the columns of each kind of study mean: their guards, and their descriptive tables."""
