"""Runs transform scripts. `steps/` says what each op does, by calling a function of `transforms` or `conversions`."""
