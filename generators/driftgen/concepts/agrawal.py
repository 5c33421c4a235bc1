"""Loan applications (Agrawal, Imielinski and Swami, 1993)."""

from typing import Any, NamedTuple

import numpy as np

from driftgen.concepts import Floats, Ints, Layout, Rows


class _People(NamedTuple):
    salary: Floats
    commission: Floats
    age: Floats
    education: Floats
    car: Floats
    zipcode: Floats
    house_value: Floats
    house_years: Floats
    loan: Floats


_CATEGORIES = {"education": 5, "car": 20, "zipcode": 9}
_SALARIES = np.array([[50, 100], [75, 125], [25, 75]]) * 1000  # this and the rest by age band
_EDUCATIONS = np.array([[0, 1], [1, 3], [2, 4]])
_OTHER_SALARIES = (
    np.array([[25, 75], [50, 100], [50, 100]]) * 1000
)  # function 4, with those educations
_LOANS = np.array([[100, 300], [200, 400], [300, 500]]) * 1000


class Agrawal:
    """Class 0 is group A of one of ten functions. Numbers then move by a share of their range."""

    layout = Layout(
        _People._fields,
        classes=2,
        categories={
            name: tuple(f"{name}-{n}" for n in range(count)) for name, count in _CATEGORIES.items()
        },
    )

    def __init__(self, function: int, perturbation: float = 0.05) -> None:
        self.function, self.perturbation = function, perturbation

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        count = len(times)
        salary = random.uniform(20_000, 150_000, count)
        education, car, zipcode = (random.integers(n, size=count) for n in _CATEGORIES.values())
        features = np.column_stack(
            [
                salary,
                random.uniform(10_000, 75_000, count) * (salary < 75_000),
                random.integers(20, 81, count),
                education,
                car,
                zipcode,
                random.uniform(50_000, 150_000, count) * (9 - zipcode),
                random.integers(1, 31, count),
                random.uniform(0, 500_000, count),
            ]
        )
        people = _People(*features.T)
        labels = np.where(_is_group_a(people, self.function), 0, 1)

        def perturb(values: Floats, low: Any, high: Any) -> None:
            shift = self.perturbation * (high - low) * random.uniform(-1, 1, count)
            values[:] = np.clip(values + shift, low, high) * (values > 0)

        perturb(people.salary, 20_000, 150_000)
        perturb(people.commission, 10_000, 75_000)
        perturb(people.house_value, 50_000 * (9 - zipcode), 150_000 * (9 - zipcode))
        perturb(people.loan, 0, 500_000)
        for whole, low, high in ((people.age, 20, 80), (people.house_years, 1, 30)):
            perturb(whole, low, high)
            np.rint(whole, out=whole)
        return features, labels


def _is_group_a(people: _People, function: int) -> Any:
    band = (people.age // 20 - 1).clip(0, 2).astype(np.int64)  # under 40, under 60, older
    income, education, loan = people.salary + people.commission, people.education, people.loan

    def within(values: Floats, ranges: Ints) -> Any:
        return (values >= ranges[:, 0]) & (values <= ranges[:, 1])

    match function:
        case 1:
            return band != 1
        case 2:
            return within(people.salary, _SALARIES[band])
        case 3:
            return within(education, _EDUCATIONS[band])
        case 4:
            is_usual = within(education, _EDUCATIONS[band])[:, None]
            return within(people.salary, np.where(is_usual, _OTHER_SALARIES[band], _SALARIES[band]))
        case 5:
            is_usual = within(people.salary, _SALARIES[band])
            return within(loan, _LOANS[np.where(is_usual, band, (band + 1) % 3)])
        case 6:
            return within(income, _SALARIES[band])
        case 7:
            return 2 / 3 * income - loan / 5 > 20_000
        case 8:
            return 2 / 3 * income - 5000 * education > 20_000
        case 9:
            return 2 / 3 * income - 5000 * education - loan / 5 > 10_000
        case 10:
            equity = people.house_value * np.maximum(people.house_years - 20, 0) / 10
            return 2 / 3 * income - 5000 * education + equity / 5 > 10_000
    raise ValueError(f"Agrawal's functions are 1 to 10, not {function}.")
