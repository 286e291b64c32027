import signal

import pytest


@pytest.fixture(scope="session", autouse=True)
def interrupts_are_heeded():
    """A shell starts a background job with Ctrl-C ignored, which would fail the tests that send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
