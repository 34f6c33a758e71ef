"""The tosa dialect: the operators of the Tensor Operator Set Architecture, on whole tensors."""

from pyopt.dialects.tosa.attributes import *
from pyopt.dialects.tosa.base import *
from pyopt.dialects.tosa.casts import *
from pyopt.dialects.tosa.control import *
from pyopt.dialects.tosa.data import *
from pyopt.dialects.tosa.data import materialize_constant
from pyopt.dialects.tosa.elementwise import *
from pyopt.dialects.tosa.layout import *
from pyopt.dialects.tosa.products import *
from pyopt.dialects.tosa.reductions import *
from pyopt.dialects.tosa.sampling import *
from pyopt.dialects.tosa.shape_ops import *
from pyopt.dialects.tosa.types import *
from pyopt.dialects.tosa.windows import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Abs", "Add", "AddShape", "ApplyScale", "ArgMax", "ArithmeticRightShift", "AvgPool2D", "Binary", "BitwiseAnd",
    "BitwiseNot", "BitwiseOr", "BitwiseXor", "BlockSizeAttr", "Cast", "CastFromBlockScaled", "CastToBlockScaled",
    "Ceil", "Clamp", "Clz", "ComparesFloats", "Comparison", "Concat", "ConcatShape", "Const", "ConstShape",
    "ControlFlow", "Conv2D", "Conv3D", "ConvQuantizationAttr", "Convolution", "Cos", "Custom", "DepthwiseConv2D",
    "Dim", "DivCeilShape", "DivFloorShape", "Elementwise", "Equal", "Erf", "Exp", "Exp2Shape", "ExtensionAttr",
    "FFT2D", "Floor", "Fourier", "Gather", "Greater", "GreaterEqual", "Identity", "If", "IntDiv", "LevelAttr",
    "Log", "Log2CeilShape", "Log2FloorShape", "LogicalAnd", "LogicalLeftShift", "LogicalNot", "LogicalOr",
    "LogicalRightShift", "LogicalXor", "MXInt8Type", "MatMul", "MatMulTBlockScaled", "MatmulQuantizationAttr",
    "MaxPool2D", "MaxShape", "Maximum", "MinShape", "Minimum", "ModShape", "Mul", "MulShape", "NanModeAttr",
    "Negate", "Pad", "PadQuantizationAttr", "Pooling", "Pow", "ProfileAttr", "RFFT2D", "Reciprocal", "ReduceAll",
    "ReduceAny", "ReduceMax", "ReduceMin", "ReduceProduct", "ReduceSum", "Reduction", "Rescale", "Reshape",
    "Resize", "ResizeModeAttr", "Reverse", "RoundingModeAttr", "Rsqrt", "Scatter", "Select", "ShapeOp", "ShapeType",
    "Sigmoid", "Sin", "Slice", "SliceShape", "Sub", "SubShape", "Table", "Tanh", "TargetEnvAttr", "Tile", "TosaOp",
    "Transpose", "TransposeConv2D", "Unary", "UnaryQuantizationAttr", "Variable", "VariableAccess", "VariableRead",
    "VariableWrite", "VersionAttr", "Weighted", "While", "Windowed", "Yield",
]  # fmt: skip

Dialect(
    "tosa",
    constant=materialize_constant,
    rewrites=tuple(f"{__name__}.{name}" for name in ("folds", "patterns")),
    interfaces={"shapes": f"{__name__}.results"},
)
