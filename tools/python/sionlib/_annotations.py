"""NumPy's names for annotations. Importing them takes longer than most reads, so only type checkers
do."""

from typing import TYPE_CHECKING, Any

__all__ = ["ArrayLike", "DTypeLike", "NDArray"]

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray
else:
    class NDArray:
        def __class_getitem__(cls, element):
            return Any

    ArrayLike = DTypeLike = Any
