"""Settings for tests of random programs. TOY_TEST_EXAMPLES=2000 makes a long run of them."""

import os

from hypothesis import HealthCheck, settings

EXAMPLES = int(os.environ.get("TOY_TEST_EXAMPLES", "60"))
FEW = max(EXAMPLES // 12, 5)
"""How many a quick test takes."""


def seeded(examples):
    return settings(
        max_examples=max(examples, 5),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
