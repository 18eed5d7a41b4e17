"""The sign bits of vectors, which tell roughly and quickly how close two are."""

import numpy as np
from numpy.typing import NDArray

from aidememo_store.search.meaning.model import Vectors

Signs = NDArray[np.uint64]
"""One row for each 64 dimensions, one column for each vector."""


def signs_of(values: NDArray[np.number]) -> Signs:
    bits = np.packbits(values > 0, axis=1)
    words = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    words[:, : bits.shape[1]] = bits
    return words.view(np.uint64).T


def differences(signs: Signs, query: Vectors) -> NDArray[np.uint16]:
    """For each vector, how many of its signs differ from the query's."""
    differing = np.zeros(signs.shape[1], np.uint16)
    for stored, wanted in zip(signs, signs_of(query[None]), strict=True):
        differing += np.bitwise_count(stored ^ wanted)
    return differing
