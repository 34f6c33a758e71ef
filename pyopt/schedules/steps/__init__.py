"""What the ops of a script do. Each module serves the one of its name in `dialects.transform`, and loads with need."""
