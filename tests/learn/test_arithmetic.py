import math

import numba
import numpy as np
import pytest

from driftvote.learn.approximations import normal_cdf, x_log_x
from driftvote.learn.random import new_poisson, new_random


@numba.njit
def each(function, values):
    return np.array([function(value) for value in values])


@numba.njit
def poisson_draws(table, random, mean, count):
    return np.array([[table.draw(), random.poisson(mean)] for _ in range(count)]).T


def test_the_normal_cdf_is_as_close_as_it_says():
    values = np.r_[-np.inf, np.linspace(-9, 9, 2001), np.inf]
    exact = [math.erfc(-z / math.sqrt(2)) / 2 for z in values]
    np.testing.assert_allclose(each(normal_cdf, values), exact, rtol=0, atol=2e-7)


def test_x_log_x_is_as_close_as_it_says():
    values = np.geomspace(1e-300, 1e300, 20_001)
    np.testing.assert_allclose(each(x_log_x, values) / values, np.log(values), rtol=0, atol=1e-9)
    assert each(x_log_x, np.zeros(1)) == 0


@pytest.mark.parametrize("mean", [0.3, 1.0, 6.0, 100.0])
def test_poisson_draws_have_the_right_mean_and_variance(mean):
    for draws in poisson_draws(new_poisson(1, mean), new_random(1, "test"), mean, 400_000):
        assert (draws.mean(), draws.var()) == pytest.approx((mean, mean), rel=0.015)
        assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.01
