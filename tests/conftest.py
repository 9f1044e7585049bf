import pytest
from hypothesis import settings

import analysis

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shapes():
    return analysis.load_study("shapes")


@pytest.fixture(scope="session")
def fitted(shapes):
    return analysis.fit_spaces(shapes)
