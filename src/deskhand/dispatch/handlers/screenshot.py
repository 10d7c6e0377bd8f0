"""The caller's side of screenshot: the file that it writes."""

import base64
import os

from deskhand.core.errors import Json
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.files import output_path
from deskhand.dispatch.remote import ask_engine
from deskhand.host.folders import replace_file


def screenshot(caller: Caller, args: Json) -> Json:
    path = args["output_path"] and output_path(args["output_path"])
    picture: Json = ask_engine(caller, "screenshot", args | {"output_path": None})
    if path:
        replace_file(path, base64.b64decode(picture.pop("data")))
        picture["path"] = os.path.abspath(args["output_path"])
    return picture


HANDLERS = {"screenshot": screenshot}
