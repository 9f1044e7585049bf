import matplotlib
import pytest
from hypothesis import settings
from matplotlib import pyplot

import analysis
from analysis import cache

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_cache_and_figures():
    """`open_run` sets the cache and the look of figures for the whole process."""
    with cache.using(cache.Setting(cache.InMemory())), matplotlib.rc_context():
        yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def shapes():
    return analysis.load_study("shapes")


@pytest.fixture(scope="session")
def fitted(shapes):
    return analysis.fit_spaces(shapes)
