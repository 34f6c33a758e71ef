"""What affine loops and subscripts imply: iteration domains, dependences and regions of memory."""
