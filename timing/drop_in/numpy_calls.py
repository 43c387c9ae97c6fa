"""A plain NumPy program. For each order that it is given, it prints the median time of each call."""
import sys
import time

import numpy as np
import scipy.linalg


def seconds_of(call, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def median_seconds(call):
    time.sleep(0.2)  # the threads of the last call go idle
    repeats = 1 + int(2e-3 / seconds_of(call, 2))
    end = time.perf_counter() + 0.25
    times = []
    while len(times) < 3 or time.perf_counter() < end:
        times.append(seconds_of(call, repeats))
    return np.median(times)


for n in map(int, sys.argv[1:]):
    a, b = (np.asfortranarray(x) for x in np.random.default_rng(0).standard_normal((2, n, n)))
    definite = np.asfortranarray(a @ a.T + n * np.eye(n))
    calls = {
        "matmul": lambda: a @ b,
        "cho_factor": lambda: scipy.linalg.cho_factor(definite, check_finite=False),
        "solve": lambda: np.linalg.solve(a, b[:, 0]),
        "eigh": lambda: np.linalg.eigh(definite),
        "svd": lambda: np.linalg.svd(a),
    }
    for name, call in calls.items():
        print(name, n, median_seconds(call))
