"""Bounds on input, beyond which pyopt refuses with an error rather than hang or crash."""

#: How deeply regions, types, attributes and affine expressions may nest.
MAX_NESTING = 1000
#: How many characters an alias may stand for beyond the length of its file, once those inside it are written out.
MAX_ALIAS_GROWTH = 1 << 22
#: How many bytes the elements of a `dense` list may take beyond 16 each, which is all that an `i128` needs.
MAX_WIDE_ELEMENT_BYTES = 1 << 27
#: Arithmetic on wider integers is not folded: one division could take minutes.
MAX_FOLDED_WIDTH = 1 << 13

#: A fold does not write out a splat of more elements.
MAX_FOLDED_ELEMENTS = 1 << 20
#: What has no short form for equal elements, such as LLVM IR, refuses a splat of more.
MAX_WRITTEN_ELEMENTS = 1 << 26
