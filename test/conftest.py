"""pytest puts the folder of this file on the import path, which lets tests import `random_programs`."""
