"""The assembly-format language, from which ops get their parsers and printers."""
