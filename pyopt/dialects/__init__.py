"""A package for each dialect, imported when one of its names is first met."""
