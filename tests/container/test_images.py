"""The errors in an engine's streams, in the forms of API versions that the installed engine does not speak."""

import io
from unittest.mock import Mock

import docker.errors
import pytest

from toyforge.base.errors import EngineError
from toyforge.container import images

FORMS = pytest.mark.parametrize(
    "piece",
    [
        {"error": "it went wrong"},
        {"error": "it went wrong", "errorDetail": {"code": 1}},
        {"errorDetail": {"code": 1, "message": "it went wrong"}},
    ],
)


def engine_that_streams(*pieces):
    client = Mock()
    client.inspect_image.side_effect = docker.errors.NotFound("no such image")
    client.build.return_value = client.pull.return_value = pieces
    return client


@FORMS
def test_a_failed_step_of_a_build(piece):
    client = engine_that_streams({"stream": "Step 2/3 : RUN make\n"}, {"stream": "no rule\n"}, piece)
    with pytest.raises(EngineError, match="failed at: RUN make") as caught:
        images.build(client, io.BytesIO(), None, target="last", arguments={}, labels={}, network=None)
    assert caught.value.details == "no rule\nit went wrong"


@FORMS
def test_a_failed_pull(piece):
    with pytest.raises(EngineError, match="cannot be pulled") as caught:
        images.ensure_base(engine_that_streams({"status": "Pulling"}, piece), "base")
    assert caught.value.details == "it went wrong"


def test_a_pull_that_ends_without_an_image_or_an_error():
    with pytest.raises(EngineError, match="stopped while pulling base"):
        images.ensure_base(engine_that_streams({"status": "Pulling"}), "base")
