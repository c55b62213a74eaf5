"""Prints for each folder what steps.c would: "step N", "empty" or "refused".

It does not fall back from damage in the data, and tells of that as "step N, damaged".
"""

import sys
import warnings

import sionlib


def step_of(container):
    u = list(container.arrays["u"][...])
    step = u[0] // 100
    assert u == list(range(100 * step, 100 * step + 12))
    return step


def outcome(folder):
    series = sionlib.Series(folder)
    try:
        container = series.open()
    except FileNotFoundError:
        return "empty"
    except OSError:
        return "refused"
    with container:
        try:
            return f"step {step_of(container)}"
        except sionlib.DamageError as error:
            step, = (step for step in series.steps if series.path(step) in str(error))
            return f"step {step}, damaged"


warnings.simplefilter("ignore", sionlib.PassedOverWarning)
for folder in sys.argv[1:]:
    print(outcome(folder))
