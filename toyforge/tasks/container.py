"""Tasks for the image and its shell."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import project_here


@task(
    network="The network of the build's steps, such as host.",
    ca_bundle="The certificates to trust while building; by default SSL_CERT_FILE.",
    proxy="The URL of a proxy for the build; by default HTTP_PROXY and HTTPS_PROXY.",
    base_image="By default debian:bookworm.",
    archive="Import this exported toolchain, a file or a URL, and put it in the image.",
)
def docker_build(
    _: Context,
    toolchain: str | None = None,
    archive: str | None = None,
    network: str | None = None,
    ca_bundle: str | None = None,
    proxy: str | None = None,
    base_image: str | None = None,
) -> None:
    """Build the image mlir-dev:bookworm, unless it is up to date."""
    from toyforge.container.image import TAG
    from toyforge.project import containers
    from toyforge.project.toolchains import site_of
    from toyforge.toolchain.archive import import_toolchain

    if archive and toolchain:
        raise UsageError("--archive and --toolchain each name the image's toolchain", "Give one of them.")
    workspace = project_here(
        toolchain=toolchain,
        docker_network=network,
        docker_ca_bundle=ca_bundle,
        docker_proxy=proxy,
        docker_base_image=base_image,
    ).workspace
    if archive:
        imported = import_toolchain(site_of(workspace), archive, None, None)
        workspace = workspace.with_settings(toolchain=imported.manifest.id)
    console.say(f"Built {TAG}" if containers.docker_build(workspace) else f"{TAG} is up to date", "green")
    print(TAG)


@task(command="Run this with `bash -c`, in place of an interactive shell.")
def shell(_: Context, command: str | None = None, toolchain: str | None = None) -> None:
    """Open a shell in the container, as yourself, with the workspace at /work."""
    from toyforge.project import containers

    finish(containers.shell(project_here(toolchain=toolchain).workspace, command))
