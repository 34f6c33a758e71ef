"""Products of vectors and matrices whose index maps are fixed."""

from __future__ import annotations

from pyopt.dialects.linalg.contractions import verify_contraction
from pyopt.dialects.linalg.regular.rows import MultiplyAdd, Quantized


class _Product(MultiplyAdd):
    def verify(self) -> None:
        verify_contraction(self)


class Dot(_Product, name="linalg.dot"):
    row = "k: k, k -> ."


class Matvec(_Product, name="linalg.matvec"):
    row = "mk: mk, k -> m"


class Vecmat(_Product, name="linalg.vecmat"):
    row = "nk: k, kn -> n"


class BatchMatvec(_Product, name="linalg.batch_matvec"):
    row = "bmk: bmk, bk -> bm"


class BatchVecmat(_Product, name="linalg.batch_vecmat"):
    row = "bnk: bk, bkn -> bn"


class Mmt4D(_Product, name="linalg.mmt4d"):
    row = "MNKmnk: MKmk, NKnk -> MNmn"


class BatchMmt4D(_Product, name="linalg.batch_mmt4d"):
    row = "bMNKmnk: bMKmk, bNKnk -> bMNmn"


class QuantizedMatmul(Quantized, name="linalg.quantized_matmul"):
    row = "mnk: mk, kn, ., . -> mn"


class QuantizedBatchMatmul(Quantized, name="linalg.quantized_batch_matmul"):
    row = "bmnk: bmk, bkn, ., . -> bmn"
