"""LLVM IR's attributes and metadata."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, global_name
from pyopt.dialects import llvm
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr
from pyopt.ir.core import Op
from pyopt.support.text import quote

_PARAMETER_ATTRIBUTES = frozenset(
    "noalias readonly readnone writeonly nest nofree nonnull signext zeroext noundef inreg returned allocalign "
    "allocptr sret byval byref elementtype inalloca preallocated dereferenceable dereferenceable_or_null "
    "alignstack align nocapture".split()
)
_FLAGS = {
    "convergent": "convergent",
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "inline_hint": "inlinehint",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "optimize_none": "optnone",
}
_TEXT_OPTIONS = "target_cpu tune_cpu prefer_vector_width denormal_fp_math denormal_fp_math_f32 fp_contract".split()
# The attributes of LLVM that `passthrough` may name; any other name is a string attribute.
_KEYWORDS = frozenset(
    "alwaysinline builtin cold convergent hot inlinehint minsize mustprogress naked nobuiltin nocallback noduplicate "
    "nofree noimplicitfloat noinline nomerge nonlazybind norecurse noredzone noreturn nosync nounwind "
    "null_pointer_is_valid optnone optsize returns_twice safestack speculatable ssp sspreq sspstrong strictfp "
    "willreturn".split()
)
# LLVM's name for each member of a loop annotation. After `!` the value is negated; after `?` it is left out.
_LOOP_OPTIONS = {
    "vectorize": {"disable": "!vectorize.enable", "width": "vectorize.width"},
    "interleave": {"count": "interleave.count"},
    "unroll": {"disable": "?unroll.disable", "count": "unroll.count", "full": "?unroll.full"},
}


def parameter_attributes(types: TypeWriter, attributes: DictionaryAttr) -> str:
    """The attributes of one argument or result, each followed by a space."""
    texts = []
    for key, value in attributes.entries:
        name = key.removeprefix("llvm.")
        if name == key or name not in _PARAMETER_ATTRIBUTES:
            continue
        if isinstance(value, IntegerAttr):
            texts.append(f"align {value.value} " if name == "align" else f"{name}({value.value}) ")
        else:
            texts.append(f"{name}({types(value.value)}) " if isinstance(value, TypeAttr) else f"{name} ")
    return "".join(texts)


def function_attributes(op: llvm.Func | llvm.Call) -> str:
    """The attributes of a function or call, each after a space."""
    texts = [keyword for name, keyword in _FLAGS.items() if name in op.properties]
    if effects := op.memory_effects:
        places = [f"{name.lower()}: {effects.get(name)}" for name in ("argMem", "inaccessibleMem", "errnoMem")]
        texts.append(f"memory({effects.get('other')}, {', '.join(places)})")
    if isinstance(op, llvm.Func):
        options = {name.replace("_", "-"): getattr(op, name) for name in (*_TEXT_OPTIONS, "frame_pointer")}
        options["target-features"] = op.target_features and ",".join(op.target_features.features)
        texts += [f"{quote(name)}={quote(value)}" for name, value in options.items() if value]
        texts += ["uwtable"] * (op.uwtable_kind not in (None, "none"))
        texts += _passed_through(op.passthrough or ())
    return "".join(f" {text}" for text in texts)


def _passed_through(attributes: Iterable[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        parts = attribute.elements if isinstance(attribute, ArrayAttr) else (attribute,)
        texts = [part.value for part in parts if isinstance(part, StringAttr)]
        if len(texts) != len(parts) or len(texts) not in (1, 2):
            raise UntranslatableError("expected 'passthrough' to contain string or array attributes")
        yield texts[0] if len(texts) == 1 and texts[0] in _KEYWORDS else "=".join(map(quote, texts))


def linkage_of(op: llvm.GlobalValue, *, implied: str = "external") -> str:
    """Linkage, preemption and visibility, each followed by a space."""
    visibility = op.linkage not in ("internal", "private") and op.llvm_visibility
    words = (op.linkage != implied and op.linkage, op.dso_local and "dso_local", visibility)
    return "".join(f"{word} " for word in words if word)


def calling_convention(name: str) -> str:
    """Followed by a space, unless it is the default."""
    if name.startswith(("ptx_", "spir_", "amdgpu_")):
        name = name.removesuffix("cc")
    return "" if name == "ccc" else f"{name.replace('cc_', 'cc ')} "


def comdat_name(name: str) -> str:
    return "$" + global_name(name).removeprefix("@")


def comdat_of(op: llvm.InComdat) -> str:
    return f"comdat({comdat_name((op.comdat.root, *op.comdat.nested)[-1])})" if op.comdat else ""


class MetadataWriter:
    def __init__(self) -> None:
        self._numbers: dict[object, int] = {}
        self._texts: list[str] = []

    def lines(self) -> list[str]:
        return [f"!{number} = {text}" for number, text in enumerate(self._texts)]

    def node(self, members: Sequence[str], identity: object = None) -> str:
        """With an `identity`, a distinct node that starts with itself."""
        key = tuple(members) if identity is None else identity
        if key not in self._numbers:
            number = self._numbers[key] = len(self._texts)
            own = [] if identity is None else [f"!{number}"]
            self._texts.append(f"{'distinct ' * len(own)}!{{{', '.join([*own, *members])}}}")
        return f"!{self._numbers[key]}"

    def scope_list(self, scopes: Iterable[llvm.AliasScope]) -> str:
        return self.node([self.node([self.node([], scope.get("domain"))], scope) for scope in scopes])

    def _tbaa_type(self, descriptor: llvm.TBAARoot | llvm.TBAATypeDescriptor) -> str:
        members = [f"!{quote(descriptor.get('id') or '')}"]
        for member in descriptor.get("members") or () if isinstance(descriptor, llvm.TBAATypeDescriptor) else ():
            members += self._tbaa_type(member.descriptor), f"i64 {member.offset}"
        return self.node(members)

    def _loop(self, annotation: llvm.LoopAnnotation, op: Op) -> str:
        options = ['!"llvm.loop.mustprogress"'] * bool(annotation.get("mustProgress"))
        for group, names in _LOOP_OPTIONS.items():
            for member, name in names.items() if annotation.get(group) else ():
                value, text = annotation.get(group).get(member), f'!"llvm.loop.{name.lstrip("!?")}"'
                if isinstance(value, IntegerAttr):
                    options.append(f"{text}, i32 {value.value}")
                elif name[0] == "!" and value is not None:
                    options.append(f"{text}, i1 {str(not value).lower()}")
                elif value:
                    options.append(text)
        return self.node([self.node([option]) for option in options], op)

    def attachments(self, op: Op) -> str:
        """What follows an instruction. All of it is optional: LLVM only optimizes better for it."""
        nodes = {}
        if isinstance(op, llvm.HasAliasInfo):
            for name, scopes in (("alias.scope", op.alias_scopes), ("noalias", op.noalias_scopes)):
                if scopes:
                    nodes[name] = self.scope_list(scopes)
            if op.tbaa and len(op.tbaa) == 1:
                base, access = (self._tbaa_type(op.tbaa[0].get(name)) for name in ("base_type", "access_type"))
                nodes["tbaa"] = self.node([base, access, f"i64 {op.tbaa[0].get('offset')}"])
        if isinstance(op, llvm.LoadOrStore) and op.nontemporal:
            nodes["nontemporal"] = self.node(["i32 1"])
        if isinstance(op, llvm.Load) and op.invariant:
            nodes["invariant.load"] = self.node([])
        if isinstance(op, llvm.CondBr | llvm.Switch) and op.branch_weights:
            nodes["prof"] = self.node(['!"branch_weights"', *[f"i32 {weight}" for weight in op.branch_weights]])
        if isinstance(op, llvm.Br | llvm.CondBr) and op.loop_annotation:
            nodes["llvm.loop"] = self._loop(op.loop_annotation, op)
        return "".join(f", !{name} {node}" for name, node in nodes.items())
