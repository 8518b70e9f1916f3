"""From YAML files, presets and overrides to a validated config."""
