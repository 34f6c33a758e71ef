"""What the statements on vectors and on tensors share: small shapes of i32, and chains of steps from one to another."""

from math import prod

SHAPES = ([4], [8], [2, 4], [4, 2], [2, 2], [4, 4], [1, 4], [3, 1], [2, 3])
_MOST_ELEMENTS = 32


def type_of(kind, shape):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}i32>"


def shape_of(value):
    return [int(size) for size in value.type.partition("<")[2].split("x")[:-1]]


def literal(w, shape):
    """The text of a dense attribute, which is often a splat."""

    def rows(shape):
        return [rows(shape[1:]) for _ in range(shape[0])] if shape else w.random.randint(-9, 9)

    return f"dense<{rows([] if w.chance(0.3) else shape)}>"


def window(w, shape):
    """The offsets and sizes of a part."""
    sizes = [w.random.randint(1, size) for size in shape]
    return [w.random.randint(0, whole - part) for whole, part in zip(shape, sizes, strict=True)], sizes


def chain(w, source, steps):
    """Each step gets a value, and a function that gives others of any shape. It may decline, with None."""
    made = [source(w, w.random.choice(SHAPES))]

    def other(shape):
        earlier = [value for value in made if shape_of(value) == list(shape)]
        return w.random.choice(earlier) if earlier and w.chance(0.6) else source(w, shape)

    step = w.random.choice(steps)
    for _ in range(w.random.randint(2, 4)):
        # Many patterns merge two ops of one kind.
        step = step if w.chance(0.3) else w.random.choice(steps)
        result = step(w, made[-1] if w.chance(0.7) else w.random.choice(made), other)
        if result and prod(shape_of(result)) <= _MOST_ELEMENTS:
            made.append(result)
    return made
