"""The gpu dialect: kernels, their launches, and what their threads do together."""

from pyopt.dialects.gpu.attributes import *
from pyopt.dialects.gpu.binaries import *
from pyopt.dialects.gpu.collectives import *
from pyopt.dialects.gpu.host import *
from pyopt.dialects.gpu.indices import *
from pyopt.dialects.gpu.kernels import *
from pyopt.dialects.gpu.launches import *
from pyopt.dialects.gpu.launches import verify_discardable
from pyopt.ir.dialect import Dialect

__all__ = [
    "AllReduce", "Alloc", "Barrier", "Binary", "BlockDim", "BlockId", "ClusterBlockId", "ClusterDim",
    "ClusterDimBlocks", "ClusterId", "Dealloc", "DynamicSharedMemory", "Func", "GlobalId", "GridDim", "HostRegister",
    "HostUnregister", "LaneId", "Launch", "LaunchFunc", "Memcpy", "Memset", "Module", "NumSubgroups", "Printf",
    "Return", "Rotate", "SetDefaultDevice", "Shuffle", "SubgroupBroadcast", "SubgroupId", "SubgroupReduce",
    "SubgroupSize", "Terminator", "ThreadId", "Wait", "WarpExecuteOnLane0", "Yield",
]  # fmt: skip

# The sparse and matrix-core ops count as unregistered.
Dialect(
    "gpu",
    keeps_unknown=True,
    verbatim=("!mma_matrix", "!sparse", "#mat_transpose", "#mma_element", "#prune_2to4", "#spgemm"),
    rewrites=(f"{__name__}.rewrites",),
    interfaces={"ranges": f"{__name__}.ranges", "bounds": f"{__name__}.ranges"},
    verify_attribute=verify_discardable,
)
