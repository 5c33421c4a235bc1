"""Branch-free stand-ins for library functions, on lanes."""

import math

from driftvote.learn import lanes
from driftvote.learn.compiling import inner
from driftvote.learn.lanes import Lanes, greater, lesser, multiply_add, where

_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves a whole number, biased, in the lowest bits
_LOG_2 = math.log(2)
_NEGLIGIBLE_LOG = -700.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(10))


@inner
def exp(x: Lanes) -> Lanes:
    """For `x <= 0`, within a share of 1e-11. Below -700 it gives 0."""
    rounded = multiply_add(x, 1 / _LOG_2, _ROUNDER)
    rest = multiply_add(rounded - _ROUNDER, -_LOG_2, x)
    c, square = _EXP_SERIES, rest * rest
    even = multiply_add(multiply_add(square, c[8], c[6]), square, c[4])
    odd = multiply_add(multiply_add(square, c[9], c[7]), square, c[5])
    even = multiply_add(multiply_add(even, square, c[2]), square, c[0])
    odd = multiply_add(multiply_add(odd, square, c[3]), square, c[1])
    value = multiply_add(odd, rest, even) * lanes.low_bits_as_exponent(rounded)
    return where(x > _NEGLIGIBLE_LOG, value, 0.0)


@inner
def log(x: Lanes) -> Lanes:
    """For normal `x > 0`, within 1e-9. At 0 it is finite, so that `x * log(x)` is 0."""
    scaled = x * math.sqrt(2)  # so that the mantissa's range is centred on 1
    exponent = lanes.with_bits_of_2_to_52(lanes.exponent_as_low_bits(scaled)) - (2.0**52 + 1023)
    mantissa = lanes.with_bits_of_1(lanes.without_exponent(scaled))
    ratio = (mantissa - math.sqrt(2)) / (mantissa + math.sqrt(2))
    square = ratio * ratio
    series = multiply_add(multiply_add(square, 2 / 9, 2 / 7), square, 2 / 5)
    series = multiply_add(multiply_add(series, square, 2 / 3), square, 2.0)
    return multiply_add(exponent, _LOG_2, ratio * series)


@inner
def normal_cdf(z: Lanes) -> Lanes:
    """Within 2e-7 (Abramowitz and Stegun, 26.2.19)."""
    size = lesser(greater(z, 0.0 - z), 40.0)
    series = multiply_add(multiply_add(size, 0.0000053830, 0.0000488906), size, 0.0000380036)
    series = multiply_add(multiply_add(series, size, 0.0032776263), size, 0.0211410061)
    series = multiply_add(multiply_add(series, size, 0.0498673470), size, 1.0)
    for _ in range(4):
        series = series * series
    tail = 0.5 / series
    return where(z < 0.0, tail, 1.0 - tail)
