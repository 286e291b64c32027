import os
import platform
import subprocess
import sys

import pytest

PROGRAM = """
import resource
import numpy as np
from algset.data.allocator import reusing_memory

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(100):
        np.ones(2**18)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

with reusing_memory():
    within = faults()
print(within, faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_temporary_arrays_reuse_their_pages_and_the_workers_setting_returns():
    environment = os.environ | {"MALLOC_TRIM_THRESHOLD_": "65536"}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True, check=True)
    within, after = map(int, done.stdout.split())
    assert 10 * within < after
