"""The three models. Arrays in, arrays out: no files, printing or global settings."""
