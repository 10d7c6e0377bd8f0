"""The caller's side of screenshot: the file that it writes."""

import base64
import os

from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.dispatch.files import output_path
from deskhand.dispatch.remote import ask_engine
from deskhand.host.folders import replace_file
from deskhand.spec.observation import Screenshot, ScreenshotReply


@handler
def screenshot(caller: Caller, args: Screenshot) -> ScreenshotReply:
    args = args.replace(format="json")
    if not args.output_path:
        return ask_engine(caller, args)
    path = output_path(args.output_path)
    picture = ask_engine(caller, args.replace(output_path=None))
    replace_file(path, base64.b64decode(picture.pop("data")))
    return picture | {"path": os.path.abspath(args.output_path)}
