"""Branch-free stand-ins for library functions, so that the loops that call them run in SIMD."""

import math

import numpy as np

from driftvote.learn.compiling import inner, vectorised

_MANTISSA_BITS = 52
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LARGE = 2.0**52
_LARGE_BITS = int(np.float64(_LARGE).view(np.int64))


@inner
@vectorised
def normal_cdf(z: float) -> float:
    """Within 2e-7 (Abramowitz and Stegun, 26.2.19)."""
    size = min(abs(z), 40.0)
    series = 0.0000380036 + size * (0.0000488906 + size * 0.0000053830)
    series = 1 + size * (
        0.0498673470 + size * (0.0211410061 + size * (0.0032776263 + size * series))
    )
    for _ in range(4):
        series *= series
    tail = 0.5 / series
    return tail if z < 0 else 1 - tail


@inner
def x_log_x(x: float) -> float:
    """`x * log(x)` for `x >= 0`, with the logarithm within 1e-9."""
    bits = np.float64(x).view(np.int64)
    biased_exponent = (bits - _ROOT_HALF_BITS + (1024 << _MANTISSA_BITS)) >> _MANTISSA_BITS & 0xFFF
    mantissa = np.int64(bits - ((biased_exponent - 1024) << _MANTISSA_BITS)).view(np.float64)
    # AVX2 cannot convert 64-bit integers, so the exponent is placed in a float's low bits.
    exponent = np.int64(biased_exponent | _LARGE_BITS).view(np.float64) - (_LARGE + 1024)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    series = 2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9))))
    return float(x * (exponent * math.log(2) + ratio * series))
