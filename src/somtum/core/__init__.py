"""Models, settings, paths, text and git: what every layer builds on."""
