"""The table of passes, pipelines, and running them."""
