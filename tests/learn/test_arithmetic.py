import math

import numba
import numpy as np
import pytest

from driftvote.learn.approximations import exp, log, normal_cdf
from driftvote.learn.lanes import WIDTH, load, store
from driftvote.learn.random import new_poisson, new_random


@numba.njit
def each(function, values):
    found = np.empty_like(values)
    for first in range(0, len(values), WIDTH):
        store(found, first, function(load(values, first)))
    return found


@numba.njit
def poisson_draws(table, random, mean, count):
    tabled = np.array([table.draw() for _ in range(count)])
    return tabled, np.array([random.poisson(mean) for _ in range(count)])


def test_the_normal_cdf_is_as_close_as_it_says():
    values = np.r_[-np.inf, np.linspace(-9, 9, 1998), np.inf]
    exact = [math.erfc(-z / math.sqrt(2)) / 2 for z in values]
    np.testing.assert_allclose(each(normal_cdf, values), exact, rtol=0, atol=2e-7)


def test_log_is_as_close_as_it_says():
    values = np.geomspace(1e-300, 1e300, 20_000)
    np.testing.assert_allclose(each(log, values), np.log(values), rtol=0, atol=1e-9)
    assert np.isfinite(each(log, np.zeros(WIDTH))).all()


def test_exp_is_as_close_as_it_says():
    values = -np.geomspace(1e-9, 699, 20_000)
    np.testing.assert_allclose(each(exp, values), np.exp(values), rtol=1e-11)
    assert each(exp, np.array([0, -701, -1e300, -np.inf] * 2)).tolist() == [1, 0, 0, 0] * 2


@pytest.mark.parametrize("mean", [0.3, 1.0, 6.0, 100.0])
def test_poisson_draws_have_the_right_mean_and_variance(mean):
    for draws in poisson_draws(new_poisson(1, mean), new_random(1, "test"), mean, 400_000):
        assert (draws.mean(), draws.var()) == pytest.approx((mean, mean), rel=0.015)
        assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.01
