"""Debug information. Tags, languages, flags and the like are held by their names."""

from __future__ import annotations

from typing import Self

from pyopt.dialects.llvm.attributes import dwarf
from pyopt.dialects.llvm.attributes.records import ATTRIBUTE, FALSE_BY_DEFAULT, NUMBER, AliasedRecord, Record, nested
from pyopt.dialects.llvm.constraints import AnyLLVM, Pointer
from pyopt.ir.attributes import DistinctAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Property, operand, prop
from pyopt.ir.dialect import DialectAttribute, DialectKind
from pyopt.ir.locations import FusedLocation, Location
from pyopt.support.interning import Speller
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import BOOLEAN, TEXT, attribute_notation, list_of
from pyopt.syntax.parser import Parser


class DINode(DialectAttribute): ...


class DIScope(DINode): ...


class DILocalScope(DIScope): ...


class DIType(DINode): ...


class DIVariable(DINode): ...


_TAG = dwarf.TAGS.notation("DW_TAG_null")
_FLAGS = dwarf.FLAGS.notation("Zero")
_ENCODING = dwarf.ENCODINGS.notation()
_COUNT = NUMBER._replace(default=0)
_IDENTITY, _NODE, _SCOPE, _TYPE = map(attribute_notation, (DistinctAttr, DINode, DIScope, DIType))
_NODES = list_of(_NODE)
_FILE, _EXPRESSION = nested("di_file"), nested("di_expression")
_PLACE = {"file": _FILE, "line": _COUNT}
_SIZE = {"sizeInBits": _COUNT, "alignInBits": _COUNT}
_RECURSION = {"recId": _IDENTITY, "isRecSelf": FALSE_BY_DEFAULT}
_BOUNDS = dict.fromkeys(("count", "lowerBound", "upperBound", "stride"), ATTRIBUTE)


class DIFile(DeclaredAttribute, DIScope, name="llvm.di_file"):
    file: str
    directory: str
    syntax = "`<` $file `in` $directory `>`"

    def alias(self) -> str:
        return "di_file"


class DIOperation(DialectAttribute, name="llvm.di_expression_elem"):
    """One step of an expression."""

    operation: str
    arguments: tuple[int, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        def argument() -> int:
            return dwarf.ENCODINGS.number_of(dwarf.ENCODINGS.parse(p)) if p.peek_keyword() else NUMBER.parse(p)

        return cls(dwarf.OPERATIONS.parse(p), tuple(p.delimited("()", argument)) if p.at("(") else ())

    @property
    def argument_texts(self) -> list[str]:
        texts = list(map(str, self.arguments))
        if self.operation == "DW_OP_LLVM_convert" and len(texts) == 2:
            texts[1] = dwarf.ENCODINGS.name_of(self.arguments[1]) or texts[1]
        return texts

    def spell_stripped(self, s: Speller) -> str:
        return f"{self.operation}({', '.join(self.argument_texts)})" if self.arguments else self.operation


class DIExpression(DialectAttribute, name="llvm.di_expression"):
    operations: tuple[DIOperation, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        operations = p.delimited("[]", lambda: DIOperation.parse(p)) if p.at("[") else []
        p.expect(">")
        return cls(tuple(operations))

    def spell_stripped(self, s: Speller) -> str:
        return f"<[{', '.join([each.spell_stripped(s) for each in self.operations])}]>" if self.operations else "<>"


# Types


class DINullType(DIType, name="llvm.di_null_type"):
    def alias(self) -> str:
        return "di_null_type"


class DIBasicType(AliasedRecord, DIType, name="llvm.di_basic_type"):
    members = {"tag": _TAG, "name": TEXT, "sizeInBits": _COUNT, "encoding": _ENCODING}
    required = ("name",)


class DICompositeType(AliasedRecord, DIType, DIScope, name="llvm.di_composite_type"):
    members = {
        **_RECURSION,
        "tag": _TAG,
        "name": TEXT,
        **_PLACE,
        "scope": _SCOPE,
        "baseType": _TYPE,
        "flags": _FLAGS,
        **_SIZE,
        **dict.fromkeys(("dataLocation", "rank", "allocated", "associated"), _EXPRESSION),
        "elements": _NODES,
    }


class DIDerivedType(AliasedRecord, DIType, DIScope, name="llvm.di_derived_type"):
    members = {
        "tag": _TAG,
        "name": TEXT,
        "baseType": _TYPE,
        **_SIZE,
        "offsetInBits": _COUNT,
        "dwarfAddressSpace": NUMBER,
        "extraData": _NODE,
    }


class DIStringType(AliasedRecord, DIType, name="llvm.di_string_type"):
    members = {
        "tag": _TAG,
        "name": TEXT,
        **_SIZE,
        "stringLength": attribute_notation(DIVariable),
        "stringLengthExp": _EXPRESSION,
        "stringLocationExp": _EXPRESSION,
        "encoding": _ENCODING,
    }
    required = ("name",)


class DISubroutineType(AliasedRecord, DIType, name="llvm.di_subroutine_type"):
    members = {"callingConvention": dwarf.CONVENTIONS.notation(), "types": list_of(_TYPE)}


class DISubrange(Record, DINode, name="llvm.di_subrange"):
    members = _BOUNDS


class DIGenericSubrange(Record, DINode, name="llvm.di_generic_subrange"):
    members = _BOUNDS
    required = ("lowerBound", "stride")


# Scopes


class DICompileUnit(AliasedRecord, DIScope, name="llvm.di_compile_unit"):
    members = {
        "id": _IDENTITY,
        "sourceLanguage": dwarf.LANGUAGES.notation(),
        "file": _FILE,
        "producer": TEXT,
        "isOptimized": BOOLEAN,
        "emissionKind": dwarf.EMISSION_KINDS.notation(),
        "nameTableKind": dwarf.NAME_TABLE_KINDS.notation("Default"),
        "splitDebugFilename": TEXT,
    }
    required = ("id", "sourceLanguage", "file", "isOptimized", "emissionKind")


class DISubprogram(AliasedRecord, DILocalScope, name="llvm.di_subprogram"):
    members = {
        **_RECURSION,
        "id": _IDENTITY,
        "compileUnit": nested("di_compile_unit"),
        "scope": _SCOPE,
        "name": TEXT,
        "linkageName": TEXT,
        **_PLACE,
        "scopeLine": _COUNT,
        "subprogramFlags": dwarf.SUBPROGRAM_FLAGS.notation(""),
        "type": nested("di_subroutine_type"),
        "retainedNodes": _NODES,
        "annotations": _NODES,
    }


def has_subprogram(loc: Location) -> bool:
    """Whether a function at `loc` has debug information."""
    return isinstance(loc, FusedLocation) and isinstance(loc.metadata, DISubprogram)


class DILexicalBlock(AliasedRecord, DILocalScope, name="llvm.di_lexical_block"):
    members = {"scope": _SCOPE, **_PLACE, "column": _COUNT}
    required = ("scope",)


class DILexicalBlockFile(AliasedRecord, DILocalScope, name="llvm.di_lexical_block_file"):
    members = {"scope": _SCOPE, "file": _FILE, "discriminator": NUMBER}
    required = ("scope", "discriminator")


class DIModule(AliasedRecord, DIScope, name="llvm.di_module"):
    members = {
        "file": _FILE,
        "scope": _SCOPE,
        **dict.fromkeys(("name", "configMacros", "includePath", "apinotes"), TEXT),
        "line": _COUNT,
        "isDecl": FALSE_BY_DEFAULT,
    }


class DINamespace(AliasedRecord, DIScope, name="llvm.di_namespace"):
    members = {"name": TEXT, "scope": _SCOPE, "exportSymbols": BOOLEAN}
    required = ("exportSymbols",)


class DICommonBlock(AliasedRecord, DIScope, name="llvm.di_common_block"):
    members = {"scope": _SCOPE, "decl": nested("di_global_variable"), "name": TEXT, **_PLACE}
    required = ("scope", "name")


# Named things


class DIGlobalVariable(AliasedRecord, DIVariable, name="llvm.di_global_variable"):
    members = {
        "scope": _SCOPE,
        "name": TEXT,
        "linkageName": TEXT,
        "file": _FILE,
        "line": NUMBER,
        "type": _TYPE,
        "isLocalToUnit": FALSE_BY_DEFAULT,
        "isDefined": FALSE_BY_DEFAULT,
        "alignInBits": _COUNT,
    }
    required = ("file", "line", "type")


class DIGlobalVariableExpression(AliasedRecord, name="llvm.di_global_variable_expression"):
    members = {"var": nested("di_global_variable"), "expr": _EXPRESSION}
    required = ("var",)


class DILocalVariable(AliasedRecord, DIVariable, name="llvm.di_local_variable"):
    members = {
        "scope": _SCOPE,
        "name": TEXT,
        **_PLACE,
        "arg": _COUNT,
        "alignInBits": _COUNT,
        "type": _TYPE,
        "flags": _FLAGS,
    }
    required = ("scope",)


class DILabel(AliasedRecord, DINode, name="llvm.di_label"):
    members = {"scope": _SCOPE, "name": TEXT, **_PLACE}
    required = ("scope",)


class DIImportedEntity(AliasedRecord, DINode, name="llvm.di_imported_entity"):
    members = {"tag": _TAG, "scope": _SCOPE, "entity": _NODE, **_PLACE, "name": TEXT, "elements": _NODES}
    required = ("scope", "entity")


class DIAnnotation(Record, DINode, name="llvm.di_annotation"):
    required = ("name", "value")
    members = dict.fromkeys(required, TEXT)


class DebugRecord(Op):
    """An op that only informs a debugger."""


class VariableRecord(DebugRecord):
    value: Operand = operand(AnyLLVM)
    variable: Property[DILocalVariable] = prop(DILocalVariable.kind(), name="varInfo")
    expression: Property[DIExpression] = prop(
        DialectKind("", DIExpression), default=DIExpression(), name="locationExpr"
    )
    syntax = "qualified($variable) (qualified($expression)^)? `=` $value `:` type($value) attr-dict"


class DebugDeclare(VariableRecord, name="llvm.intr.dbg.declare"):
    value: Operand = operand(Pointer)


class DebugValue(VariableRecord, name="llvm.intr.dbg.value"): ...


class DebugLabel(DebugRecord, name="llvm.intr.dbg.label"):
    label: Property[DILabel] = prop(DILabel.kind())
    syntax = "$label attr-dict"
