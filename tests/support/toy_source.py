"""A copy of toy/ alone, for tests that call the generator directly."""

import shutil

from support.checkout import Checkout
from support.harness import ROOT


def copy_of_toy(folder):
    """Return a checkout that holds only toy/. It can be edited, but runs no task."""
    shutil.copytree(ROOT / "toy", folder / "toy")
    return Checkout(folder)
