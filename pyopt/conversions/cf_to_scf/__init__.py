"""`--lift-cf-to-scf`: branches become structured loops and conditions."""
