"""Lowers a file with a representation of its own: a descriptor with the element's width in front of it."""

import sys
from pathlib import Path

from pyopt.conversions.to_llvm.representations import Descriptor, MemRef
from pyopt.conversions.to_llvm.standard import convert_std_to_llvm
from pyopt.dialects import llvm
from pyopt.ir.locations import Source
from pyopt.ir.types import I32
from pyopt.ir.verifier import verify
from pyopt.syntax.parser import Parser


class Tagged(MemRef):
    @classmethod
    def llvm_type(cls, types, type):
        return llvm.StructType((I32, Descriptor.llvm_type(types, type)))

    @classmethod
    def blank(cls, b, type):
        memref = super().blank(b, type)
        memref.value = b.insert_value(memref.value, b.constant(type.element.bits, I32), 0)
        return memref

    def descriptor(self):
        return Descriptor(self.b, self.type, self.b.extract(self.value, 1))

    def read(self, part):
        return self.descriptor().read(part)

    def write(self, part, value):
        descriptor = self.descriptor()
        descriptor.write(part, value)
        self.value = self.b.insert_value(self.value, descriptor.value, 1)


module = Parser(Source(Path(sys.argv[1]).read_text(), sys.argv[1])).read_file()
convert_std_to_llvm(module, representation=Tagged)
verify(module)
print(module)
