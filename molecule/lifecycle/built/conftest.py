import pytest

from tests.lab.drivers.driver import eventually
from tests.lab.drivers.lifecycle_driver import Training


@pytest.fixture(scope="session")
def training():
    job = Training()
    try:
        eventually(job.is_running)
        eventually(job.steps)
        yield job
    finally:
        job.end()


@pytest.fixture(autouse=True)
def under_a_running_job(training):
    yield
    training.goes_on()
