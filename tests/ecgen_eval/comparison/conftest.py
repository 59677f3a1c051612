import pytest

from ecgen_eval.demo import cohort


@pytest.fixture(scope="session")
def sets():
    """Three independent draws of one population: real, other and training."""
    return [cohort(32, seed) for seed in (1, 2, 3)]
