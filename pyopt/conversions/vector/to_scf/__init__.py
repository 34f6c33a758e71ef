"""`--convert-vector-to-scf`: transfers of several dimensions, strided ones and printing become loops."""
