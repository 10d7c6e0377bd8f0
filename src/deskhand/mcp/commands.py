"""`mcp` and `mcp install`, as the command line runs them."""

from deskhand.core.errors import invalid
from deskhand.dispatch.caller import Caller
from deskhand.mcp.installing import install
from deskhand.mcp.tasks import granted_service
from deskhand.spec.model import Command
from deskhand.spec.system import InstallMcp, ServeMcp


def perform(caller: Caller, args: Command[object]) -> object:
    if isinstance(args, InstallMcp):
        # A server that refuses to start says why only in its client's log.
        granted_service(args)
        return install(caller, args)
    assert isinstance(args, ServeMcp)
    if args.allow_exec and caller.options.installed_only:
        raise invalid("--allow-exec and --installed-only cannot be used together", "Keep one.")
    # The SDK takes most of a second to load, and `mcp install` does without it.
    from deskhand.mcp.server import serve_stdio

    serve_stdio(caller, args)
    return None
