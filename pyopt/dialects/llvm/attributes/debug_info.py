"""Debug information. DWARF's names for tags, languages and the like are kept as they are written."""

from __future__ import annotations

from typing import Self

from pyopt.dialects.llvm.attributes.records import ATTRIBUTE, FALSE_BY_DEFAULT, NUMBER, AliasedRecord, Record, nested
from pyopt.dialects.llvm.constraints import AnyLLVM, Pointer
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Property, operand, prop
from pyopt.ir.dialect import DialectAttribute, DialectKind
from pyopt.ir.locations import FusedLocation, Location
from pyopt.support.interning import Speller
from pyopt.support.text import keyword_or_string
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import BOOLEAN, TEXT, Notation, list_of
from pyopt.syntax.parser import Parser

_NAME = Notation(lambda p: p.keyword_or_string(), lambda s, name: keyword_or_string(name))
_TAG = _NAME._replace(default="DW_TAG_null")
_FLAGS = _NAME._replace(default="Zero")
_COUNT = NUMBER._replace(default=0)
_NODES = list_of(ATTRIBUTE)
_FILE, _EXPRESSION = nested("di_file"), nested("di_expression")
_PLACE = {"file": _FILE, "line": _COUNT}
_SIZE = {"sizeInBits": _COUNT, "alignInBits": _COUNT}
_RECURSION = {"recId": ATTRIBUTE, "isRecSelf": FALSE_BY_DEFAULT}
_BOUNDS = dict.fromkeys(("count", "lowerBound", "upperBound", "stride"), ATTRIBUTE)


class DIFile(DeclaredAttribute, name="llvm.di_file"):
    file: str
    directory: str
    syntax = "`<` $file `in` $directory `>`"

    def alias(self) -> str:
        return "di_file"


class DIExpression(DialectAttribute, name="llvm.di_expression"):
    #: Each operation with its arguments, which are numbers or the names of encodings.
    operations: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        def operation() -> tuple[str, tuple[str, ...]]:
            name = p.keyword()
            return name, tuple(p.delimited("()", lambda: p.accept_keyword() or str(p.integer(65))) if p.at("(") else ())

        p.expect("<")
        operations = p.delimited("[]", operation) if p.at("[") else []
        p.expect(">")
        return cls(tuple(operations))

    def spell_stripped(self, s: Speller) -> str:
        texts = [f"{name}({', '.join(arguments)})" if arguments else name for name, arguments in self.operations]
        return f"<[{', '.join(texts)}]>" if texts else "<>"


# Types


class DINullType(DialectAttribute, name="llvm.di_null_type"):
    def alias(self) -> str:
        return "di_null_type"


class DIBasicType(AliasedRecord, name="llvm.di_basic_type"):
    members = {"tag": _TAG, "name": TEXT, "sizeInBits": _COUNT, "encoding": _NAME}
    required = ("name",)


class DICompositeType(AliasedRecord, name="llvm.di_composite_type"):
    members = {
        **_RECURSION,
        "tag": _TAG,
        "name": TEXT,
        **_PLACE,
        "scope": ATTRIBUTE,
        "baseType": ATTRIBUTE,
        "flags": _FLAGS,
        **_SIZE,
        **dict.fromkeys(("dataLocation", "rank", "allocated", "associated"), _EXPRESSION),
        "elements": _NODES,
    }


class DIDerivedType(AliasedRecord, name="llvm.di_derived_type"):
    members = {
        "tag": _TAG,
        "name": TEXT,
        "baseType": ATTRIBUTE,
        **_SIZE,
        "offsetInBits": _COUNT,
        "dwarfAddressSpace": NUMBER,
        "extraData": ATTRIBUTE,
    }


class DIStringType(AliasedRecord, name="llvm.di_string_type"):
    members = {
        "tag": _TAG,
        "name": TEXT,
        **_SIZE,
        "stringLength": ATTRIBUTE,
        "stringLengthExp": _EXPRESSION,
        "stringLocationExp": _EXPRESSION,
        "encoding": _NAME,
    }
    required = ("name",)


class DISubroutineType(AliasedRecord, name="llvm.di_subroutine_type"):
    members = {"callingConvention": _NAME, "types": _NODES}


class DISubrange(Record, name="llvm.di_subrange"):
    members = _BOUNDS


class DIGenericSubrange(Record, name="llvm.di_generic_subrange"):
    members = _BOUNDS
    required = ("lowerBound", "stride")


# Scopes


class DICompileUnit(AliasedRecord, name="llvm.di_compile_unit"):
    members = {
        "id": ATTRIBUTE,
        "sourceLanguage": _NAME,
        "file": _FILE,
        "producer": TEXT,
        "isOptimized": BOOLEAN,
        "emissionKind": _NAME,
        "nameTableKind": _NAME._replace(default="Default"),
        "splitDebugFilename": TEXT,
    }
    required = ("id", "sourceLanguage", "file", "isOptimized", "emissionKind")


class DISubprogram(AliasedRecord, name="llvm.di_subprogram"):
    members = {
        **_RECURSION,
        "id": ATTRIBUTE,
        "compileUnit": nested("di_compile_unit"),
        "scope": ATTRIBUTE,
        "name": TEXT,
        "linkageName": TEXT,
        **_PLACE,
        "scopeLine": _COUNT,
        "subprogramFlags": _NAME,
        "type": nested("di_subroutine_type"),
        "retainedNodes": _NODES,
        "annotations": _NODES,
    }


def has_subprogram(loc: Location) -> bool:
    """Whether a function at `loc` has debug information."""
    return isinstance(loc, FusedLocation) and isinstance(loc.metadata, DISubprogram)


class DILexicalBlock(AliasedRecord, name="llvm.di_lexical_block"):
    members = {"scope": ATTRIBUTE, **_PLACE, "column": _COUNT}
    required = ("scope",)


class DILexicalBlockFile(AliasedRecord, name="llvm.di_lexical_block_file"):
    members = {"scope": ATTRIBUTE, "file": _FILE, "discriminator": NUMBER}
    required = ("scope", "discriminator")


class DIModule(AliasedRecord, name="llvm.di_module"):
    members = {
        "file": _FILE,
        "scope": ATTRIBUTE,
        **dict.fromkeys(("name", "configMacros", "includePath", "apinotes"), TEXT),
        "line": _COUNT,
        "isDecl": FALSE_BY_DEFAULT,
    }


class DINamespace(AliasedRecord, name="llvm.di_namespace"):
    members = {"name": TEXT, "scope": ATTRIBUTE, "exportSymbols": BOOLEAN}
    required = ("exportSymbols",)


class DICommonBlock(AliasedRecord, name="llvm.di_common_block"):
    members = {"scope": ATTRIBUTE, "decl": nested("di_global_variable"), "name": TEXT, **_PLACE}
    required = ("scope", "name")


# Named things


class DIGlobalVariable(AliasedRecord, name="llvm.di_global_variable"):
    members = {
        "scope": ATTRIBUTE,
        "name": TEXT,
        "linkageName": TEXT,
        "file": _FILE,
        "line": NUMBER,
        "type": ATTRIBUTE,
        "isLocalToUnit": FALSE_BY_DEFAULT,
        "isDefined": FALSE_BY_DEFAULT,
        "alignInBits": _COUNT,
    }
    required = ("file", "line", "type")


class DIGlobalVariableExpression(AliasedRecord, name="llvm.di_global_variable_expression"):
    members = {"var": nested("di_global_variable"), "expr": _EXPRESSION}
    required = ("var",)


class DILocalVariable(AliasedRecord, name="llvm.di_local_variable"):
    members = {
        "scope": ATTRIBUTE,
        "name": TEXT,
        **_PLACE,
        "arg": _COUNT,
        "alignInBits": _COUNT,
        "type": ATTRIBUTE,
        "flags": _FLAGS,
    }
    required = ("scope",)


class DILabel(AliasedRecord, name="llvm.di_label"):
    members = {"scope": ATTRIBUTE, "name": TEXT, **_PLACE}
    required = ("scope",)


class DIImportedEntity(AliasedRecord, name="llvm.di_imported_entity"):
    members = {"tag": _TAG, "scope": ATTRIBUTE, "entity": ATTRIBUTE, **_PLACE, "name": TEXT, "elements": _NODES}
    required = ("scope", "entity")


class DIAnnotation(Record, name="llvm.di_annotation"):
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
