"""Images, and the ops of geometry and mesh shaders."""

from __future__ import annotations

from typing import Any, ClassVar, Literal

from pyopt.dialects.spirv.constraints import (
    AnyImage,
    AnySPIRV,
    Float,
    Float32,
    Floats,
    Integer,
    Integers,
    Numbers,
    Pointer,
    SampledImage,
    UnsignedWord,
    vectors,
)
from pyopt.dialects.spirv.enums import ImageOperandsAttr
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.memory import pointer_type
from pyopt.dialects.spirv.types import ImageType, SampledImageType, member_count
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    inferred,
    operand,
    operands,
    optional_operand,
    prop,
    result,
)
from pyopt.ir.declare.rules import Check, TypesMatch
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NONE, FloatType, IntegerType, Type
from pyopt.ir.values import types_of
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser

_Texel = vectors(Integer, 4) | vectors(Float, 4)
_MESH = "v1.4 SPV_EXT_mesh_shader MeshShadingEXT"
_MIPMAPPED = ("Dim1D", "Dim2D", "Dim3D", "Cube")


def _parse_image_operands(p: Parser) -> list[Flags | None]:
    if not p.accept("["):
        return [None]
    chosen = ImageOperandsAttr.parse_quoted(p)
    p.expect("]")
    return [chosen]


DIRECTIVES["ImageOperands"] = Directive(
    _parse_image_operands, lambda p, flags: p.write("" if flags is None else f'["{ImageOperandsAttr(flags).words}"]')
)


def _image_of(type: Type) -> Any:
    return type.image if isinstance(type, SampledImageType) else type


def _image_must(subject: str, parameter: str, cases: str, *, negated: bool = False) -> Check:
    return Check(
        f"the {subject} must {'not ' * negated}be {' or '.join(cases.split())}",
        lambda op: (getattr(op.image_type, parameter) in cases.split()) != negated,
    )


def _components_match(field: str) -> Check:
    return Check(
        f"the {field} component type must match the image sampled type",
        lambda op: op.image_type.element in (NONE, getattr(op, field).type.scalar),
    )


_DIM, _SAMPLED = "Dim operand of the underlying image", "sampled operand of the underlying image"
_SINGLE_SAMPLED = _image_must("MS operand of the underlying image type", "sampling", "SingleSampled")
_STORAGE = _image_must(_SAMPLED, "sampler_use", "SamplerUnknown NoSampler")
_SAMPLABLE = (_image_must(_DIM, "dim", "Buffer", negated=True), _SINGLE_SAMPLED)
_TYPE_MATCHES = "type of 'result' matches image type of 'sampled_image'"


def _syntax(*fields: str, result: bool = True) -> str:
    values, types = (" `,` ".join(form.format(field) for field in fields) for form in ("${}", "type(${})"))
    extras = "custom<ImageOperands>($image_operands) (`,` $arguments^)?"
    return f"{values} {extras} attr-dict `:` {types} (`,` type($arguments)^)? {'`->` type($result)' * result}"


class ImageAccess(Instruction):
    """Its last operands, `arguments`, are those that its `image_operands` announce."""

    image: Operand = operand(AnyImage)
    coordinate: Operand = operand(Numbers)
    image_operands: Property[Flags | None] = prop(ImageOperandsAttr.kind(), default=None, kw_only=True)
    encoding = "image coordinate image_operands arguments"
    #: How it chooses a level of detail.
    level: ClassVar[Literal["", "implicit", "explicit", "fetch"]] = ""

    @property
    def image_type(self) -> ImageType:
        image: ImageType = _image_of(self.image.type)
        return image

    def verify(self) -> None:
        flags, rest = self.image_operands, list(types_of(self.schema.operands[-1].values(self)))
        if flags is None and rest:
            raise self.plain_error("the Image Operands should encode what operands follow, as per Image Operands")
        flags = flags or NO_FLAGS
        if {"Lod", "Grad"} <= flags:
            raise self.plain_error("it is invalid to set both the Lod and Grad bits")
        for name, problem_of in (("Bias", self._bias), ("Lod", self._lod), ("Grad", self._gradients)):
            if name in flags and (problem := problem_of(rest)):
                raise self.plain_error(problem)
        if rest and flags <= {"Bias", "Lod", "Grad"}:
            raise self.plain_error("too many image operand arguments have been provided")

    def _sampling_problem(self, name: str) -> str | None:
        if name != "Grad" and self.image_type.dim not in _MIPMAPPED:
            return f"{name} must only be used with an image type that has a dim operand of 1D, 2D, 3D, or Cube"
        is_single = self.image_type.sampling == "SingleSampled"
        return None if is_single else f"{name} must only be used with an image type that has a MS operand of 0"

    def _bias(self, rest: list[Type]) -> str | None:
        if self.level != "implicit":
            return "Bias is only valid with implicit-lod instructions"
        if not rest:
            return "Bias operand requires 1 argument"
        if not isinstance(rest.pop(0), FloatType):
            return "Bias must be a floating-point type scalar"
        return self._sampling_problem("Bias")

    def _lod(self, rest: list[Type]) -> str | None:
        if self.level not in ("explicit", "fetch"):
            return "Lod is only valid with explicit-lod and fetch instructions"
        if not rest:
            return "Lod operand requires 1 argument"
        type = rest.pop(0)
        if self.level == "explicit" and not isinstance(type, FloatType):
            return "for sampling operations, Lod must be a floating-point type scalar"
        if self.level == "fetch" and not isinstance(type, IntegerType):
            return "for fetch operations, Lod must be an integer type scalar"
        return self._sampling_problem("Lod")

    def _gradients(self, rest: list[Type]) -> str | None:
        if self.level != "explicit":
            return "Grad is only valid with explicit-lod instructions"
        if len(rest) < 2:
            return "Grad operand requires 2 arguments (scalars or vectors)"
        pair = rest.pop(0), rest.pop(0)
        count = max(member_count(self.coordinate.type) - (self.image_type.arrayed == "Arrayed"), 1)
        if problem := self._sampling_problem("Grad"):
            return problem
        are_vectors = all(isinstance(type, VectorType) for type in pair)
        if not (are_vectors or all(isinstance(type, FloatType) for type in pair)):
            return "Grad arguments must be a scalar or vector of floating-point type"
        if any(max(member_count(type), 1) != count for type in pair):
            return (
                "number of components of each Grad argument must equal the number of components in coordinate, "
                "minus the array layer component, if present"
            )
        are_floats = all(isinstance(type.scalar, FloatType) for type in pair)
        return None if are_floats else "Grad arguments must be a vector of floating-point type"


class ImageRead(ImageAccess, name="spirv.ImageRead", opcode=98):
    arguments: Operands = operands(AnySPIRV)
    result: Result = result(Numbers)
    syntax = _syntax("image", "coordinate")
    rules = (_STORAGE, _components_match("result"))


class ImageWrite(ImageAccess, name="spirv.ImageWrite", opcode=99):
    texel: Operand = operand(Numbers)
    arguments: Operands = operands(AnySPIRV)
    syntax = _syntax("image", "coordinate", "texel", result=False)
    rules = (_STORAGE, _image_must(_DIM, "dim", "SubpassData", negated=True), _components_match("texel"))
    encoding = "image coordinate texel image_operands arguments"


class ImageFetch(ImageAccess, name="spirv.ImageFetch", opcode=95):
    coordinate: Operand = operand(Integers)
    arguments: Operands = operands(AnySPIRV)
    result: Result = result(vectors(Float, 4) | vectors(Integer, 4))
    syntax = ImageRead.syntax
    rules = (
        _image_must(_DIM, "dim", "Cube", negated=True),
        _image_must(_SAMPLED, "sampler_use", "NeedSampler"),
        _components_match("result"),
    )
    level = "fetch"


class Sampling(ImageAccess):
    image: Operand = operand(SampledImage)
    syntax = ImageRead.syntax
    pure = True


class ImageSampleImplicitLod(Sampling, name="spirv.ImageSampleImplicitLod", opcode=87, needs="Shader"):
    coordinate: Operand = operand(Floats)
    arguments: Operands = operands(AnySPIRV)
    result: Result = result(_Texel)
    rules = (*_SAMPLABLE, _components_match("result"))
    level = "implicit"


class ImageSampleExplicitLod(Sampling, name="spirv.ImageSampleExplicitLod", opcode=88):
    arguments: Operands = operands(AnySPIRV)
    result: Result = result(_Texel)
    rules = (
        *ImageSampleImplicitLod.rules,
        Check(
            "either Lod or Grad image operands must be present",
            lambda op: bool({"Lod", "Grad"} & {*(op.image_operands or ())}),
        ),
    )
    level = "explicit"


class DepthSampling(Sampling, needs="Shader"):
    reference: Operand = operand(Float32)
    arguments: Operands = operands(AnySPIRV)
    syntax = _syntax("image", "coordinate", "reference")
    encoding = "image coordinate reference image_operands arguments"


class ImageSampleProjDrefImplicitLod(DepthSampling, name="spirv.ImageSampleProjDrefImplicitLod", opcode=93):
    result: Result = result(Integer | Float)
    rules = (*_SAMPLABLE, Check(_TYPE_MATCHES, lambda op: op.result.type is op.image_type.element))
    level = "implicit"


class ImageDrefGather(DepthSampling, name="spirv.ImageDrefGather", opcode=97):
    coordinate: Operand = operand(Floats)
    result: Result = result(_Texel)
    rules = (_image_must(_DIM, "dim", "Dim2D Cube Rect"), _SINGLE_SAMPLED, _components_match("result"))


class Image(Instruction, name="spirv.Image", opcode=100):
    sampled_image: Operand = operand(SampledImage)
    result: Result = inferred(AnyImage)
    syntax = "$sampled_image attr-dict `:` type($sampled_image)"
    rules = (TypesMatch(_TYPE_MATCHES, "sampled_image", "result", _image_of),)
    pure = True


class ImageQuerySize(Instruction, name="spirv.ImageQuerySize", opcode=104, needs="ImageQuery|Kernel"):
    image: Operand = operand(AnyImage)
    result: Result = result(Integers)
    syntax = "$image attr-dict `:` type($image) `->` type($result)"
    pure = True

    def verify(self) -> None:
        image: ImageType = _image_of(self.image.type)
        if image.dim in _MIPMAPPED and image.sampling != "MultiSampled" and image.sampler_use == "NeedSampler":
            demand = "it must also have either an MS of 1 or a Sampled of 0 or 2"
            raise self.plain_error(f"if Dim is 1D, 2D, 3D, or Cube, {demand}")
        if image.dim == "SubpassData":
            raise self.plain_error("the Dim operand of the image type must be 1D, 2D, 3D, Buffer, Cube, or Rect")
        expected = {"Dim1D": 1, "Buffer": 1, "Dim3D": 3}.get(image.dim, 2) + (image.arrayed == "Arrayed")
        if (count := max(member_count(self.result.type), 1)) != expected:
            counts = f"{expected} component(s), but found {count} component(s)"
            raise self.plain_error(f"expected the result to have {counts}")


class EmitVertex(Instruction, name="spirv.EmitVertex", opcode=218, needs="Geometry"):
    syntax = "attr-dict"


class EndPrimitive(Instruction, name="spirv.EndPrimitive", opcode=219, needs="Geometry"):
    syntax = "attr-dict"


class SetMeshOutputs(Instruction, name="spirv.EXT.SetMeshOutputs", opcode=5295, needs=_MESH):
    vertex_count: Operand = operand(UnsignedWord)
    primitive_count: Operand = operand(UnsignedWord)
    syntax = "operands attr-dict `:` type(operands)"


class EmitMeshTasks(Instruction, name="spirv.EXT.EmitMeshTasks", opcode=5294, needs=_MESH):
    count_x: Operand = operand(UnsignedWord)
    count_y: Operand = operand(UnsignedWord)
    count_z: Operand = operand(UnsignedWord)
    payload: OptionalOperand = optional_operand(Pointer, default=None)
    syntax = SetMeshOutputs.syntax
    terminator = True

    def verify(self) -> None:
        if self.payload and pointer_type(self.payload).storage != "TaskPayloadWorkgroupEXT":
            raise self.error("payload must be a variable with a storage class of TaskPayloadWorkgroupEXT")
