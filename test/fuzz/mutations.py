"""Small changes to a program's text. Many keep it valid, so that it reaches the passes."""

import re
from collections import defaultdict

from pyopt.passes.catalog import find_pass, pass_names

_TOKEN = re.compile(
    r"(?P<value>%[\w#]+)|(?P<block>\^\w+)|(?P<symbol>@[\w$.]+)|(?P<op>\b[a-z]+\.[\w.]+)"
    r"|(?P<scalar>(?:\b|(?<=x))(?:[su]?i\d+|b?f\d+\w*|index)\b)|(?P<number>-?\d+(?:\.\d+(?:e[-+]\d+)?)?|\?)"
    r'|(?P<word>[A-Za-z_]+)|(?P<other>"[\w -]*"|->|\S)'
)
_TYPE = re.compile(r"\b(?:tensor|memref|vector|complex)<(?:[^<>]|<[^<>]*>)*>|!llvm\.ptr|\b(?:index|[if]\d+)\b")
_GROUP = re.compile(r"\([^()]*\)|\[[^][]*\]|<[^<>]*>|\{[^{}]*\}")
_SIZE = re.compile(r"(?<=[<x\[])\d+(?=]?x)")
_EXTREMES = {
    "number": "0 0 1 1 2 3 -1 ? 64 0.0 4294967296 9223372036854775807 -9223372036854775808 99999999999999999999",
    "scalar": "i0 i1 i7 i64 i128 si8 ui32 index f16 bf16 f80 f8E4M3FN complex<f32> vector<2xf32> none",
}
_ODD_TYPES = (
    "tensor<*xf32> tensor<f32> tensor<0xi32> tensor<?xindex> memref<*xf32> memref<f32> memref<0xf32> memref<?xi1,3> "
    "vector<f32> vector<[4]xi32> vector<2x2xf32> vector<1xi1> complex<f64> tuple<> !llvm.struct<()> !other.type"
)


class Mutator:
    tokens, types, extremes, odd_types = _TOKEN, _TYPE, _EXTREMES, _ODD_TYPES.split()

    def __init__(self, seeds, random, only=""):
        self.seeds, self.random = seeds, random
        self.passes = sorted({find_pass(name).name for name in pass_names() if re.search(only, name)})
        # Tokens by kind, and ops by dialect.
        words = defaultdict(set)
        for seed in seeds:
            for match in self.tokens.finditer(seed.text):
                words[_family(match)].add(match[0])
        self.words = {family: sorted(members) for family, members in words.items()}
        self.words |= {kind: extremes.split() for kind, extremes in self.extremes.items()}

    def next_input(self):
        """A program, and lists of passes to try on it, the first empty."""
        choice = self.random.choice
        text, runs = choice(self.seeds)
        text = self.mutated(text)
        own = [*choice(runs or [[]]), self.any_pass()]
        return text, [
            [],
            own,
            ["canonicalize", self.any_pass()],
            [self.any_pass() for _ in range(4)],
            ["lower-to-llvm"],
        ]

    def mutated(self, text):
        mutations = (self.token, self.token, self.token, self.type, self.group, self.line)
        for _ in range(self.random.choice((1, 1, 1, 2, 3))):
            text = self.random.choice(mutations)(text)
        return text

    def any_pass(self):
        choice = self.random.choice
        info, options = find_pass(choice(self.passes)), []
        for option in info.options:
            if isinstance(option.default, bool):
                values = ("true", "false")
            elif isinstance(option.default, int) or option.item is int:
                values = (-1, 0, 1, 2, 3, 32, 1 << 40)
            else:
                values = option.choices or ("cse", "f")
            if self.random.random() < 0.2:
                options.append(f"{option.name}={choice(values)}")
        return f"{info.name}={' '.join(options)}"

    def token(self, text):
        """Replace a token by one of its kind, in one place or in all."""
        choice = self.random.choice
        by_family = defaultdict(list)
        for match in self.tokens.finditer(text):
            by_family[_family(match)].append(match)
        if not by_family:
            return text
        family, matches = choice(list(by_family.items()))
        is_local = family in ("value", "block", "symbol") or family not in self.words
        return self._replace(text, matches, choice(matches)[0] if is_local else choice(self.words[family]))

    def type(self, text):
        choice = self.random.choice
        others = choice((self.odd_types, self.types.findall(choice(self.seeds).text) or ["i1"]))
        return self._replace(text, list(self.types.finditer(text)), choice(others))

    def group(self, text):
        """Drop, repeat or reorder the items between two brackets, or put another program's group there."""
        choice = self.random.choice
        if not (matches := list(_GROUP.finditer(text))):
            return text
        old = choice(matches)[0]
        items = old[1:-1].split(",")
        changed = choice(([], items[1:], items[:-1], items[::-1], [*items, choice(items)]))
        foreign = choice(_GROUP.findall(choice(self.seeds).text) or [""])
        new = choice((*[f"{old[0]}{','.join(changed)}{old[-1]}"] * 3, foreign, ""))
        return self._replace(text, [match for match in matches if match[0] == old], new)

    def line(self, text):
        """Drop, move or repeat a line, or bring one in from another program."""
        choice, lines = self.random.choice, text.split("\n")
        at = self.random.randrange(len(lines))
        line = choice((lines[at], choice(choice(self.seeds).text.split("\n"))))
        if choice((True, False)):
            line = choice((lines.pop(at), ""))
        lines.insert(self.random.randint(0, len(lines)), line)
        return "\n".join(lines)

    def _replace(self, text, matches, new):
        if not matches:
            return text
        chosen = self.random.choice(matches)
        everywhere = self.random.choice((True, False))
        for match in reversed(matches):
            if match is chosen or (everywhere and match[0] == chosen[0]):
                text = text[: match.start()] + new + text[match.end() :]
        return text


class SizeMutator(Mutator):
    """Makes one size of a program huge wherever it stands, and its constants splats, so that most stay valid."""

    def __init__(self, seeds, random, only=""):
        super().__init__([seed for seed in seeds if _SIZE.search(seed.text)], random, only)

    def mutated(self, text):
        choice = self.random.choice
        size, huge = choice(_SIZE.findall(text)), choice((1 << 20, 1_000_000_000, 1 << 40))
        # The same number may also be a loop's bound, or a size in a list.
        places = choice((rf"(?<=[<x\[]){size}(?=]?x)", rf"(?<![\d.%#_a-wyz]){size}(?![\d.])"))
        text = re.sub(r"dense<\[+([^],]+)[^>]*>", r"dense<\1>", text)
        return re.sub(places, str(huge), text)


class LLVMMutator(Mutator):
    tokens = re.compile(
        r'(?P<value>%[\w.]+)|(?P<block>![0-9]+)|(?P<symbol>@[\w$.]+)|(?P<metadata>![A-Za-z][\w.]*)|(?P<text>"[^"\n]*")'
        r"|(?P<scalar>\b(?:i\d+|half|float|double|ptr)\b)|(?P<number>-?\b\d+(?:\.\d+(?:e[-+]\d+)?)?)"
        r"|(?P<constant>\b(?:null|undef|poison|zeroinitializer|true|false)\b)|(?P<dwarf>\bD[WI]\w+)"
        r"|(?P<opcode>(?<== )[a-z_]+)|(?P<field>\w+:)|(?P<word>[A-Za-z_]\w*)"
    )
    types = re.compile(r"[<[](?:vscale x )?\d+ x \w+[]>]|\{ [\w, ]+ \}|\b(?:i\d+|float|double|ptr)\b")
    extremes = {
        "number": "0 0 1 1 2 3 -1 64 0.0 2147483648 4294967296 9223372036854775807 18446744073709551615 undef poison",
        "scalar": "i1 i7 i64 i128 i20000 half bfloat x86_fp80 fp128 ppc_fp128 ptr token label x86_amx metadata",
    }
    odd_types = (
        "{}|<{ i8, {} }>|[0 x i8]|[2 x [0 x ptr]]|[4294967296 x i32]|<1 x i1>|<2 x ptr>|<vscale x 2 x i32>|<2 x float>|"
        '<1000000000 x i32>|[2 x <2 x i8>]|ptr addrspace(5)|target("spirv.Event")'
    ).split("|")


def _family(match):
    return match[0].partition(".")[0] + "." if match.lastgroup == "op" else match.lastgroup
