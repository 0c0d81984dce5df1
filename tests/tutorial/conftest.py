import pytest
from support.checkout import Checkout
from support.miniature import shrink


@pytest.fixture
def mini(checkout, toolchain):
    """A checkout with the miniature Toy. It has no ccache, so every compile is a real one."""
    checkout.env |= {"TOYFORGE_CCACHE": "false", "TOYFORGE_TOOLCHAIN": str(toolchain.prefix)}
    return shrink(checkout)


@pytest.fixture(scope="module")
def shared_checkout(tmp_path_factory, compilers):
    """One copy of the real Toy for a file's tests. The default build comes first, so that ccache has its objects."""
    return Checkout.copy_to(tmp_path_factory.mktemp("shared") / "my clone")
