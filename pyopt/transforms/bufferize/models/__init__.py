"""How the ops of each dialect bufferize."""
