from deskhand.tasks.recipes.builtin.filing import Filing
from deskhand.tasks.recipes.builtin.listing import IMAGES, files_in
from deskhand.tasks.recipes.context import Context
from deskhand.tasks.shapes import StepFields

_PHOTOS = (*IMAGES, "tif", "tiff", "bmp")


def plan(context: Context) -> list[StepFields]:
    filing = Filing(context.root)
    for file in files_in(context):
        if file.extension in _PHOTOS:
            filing.move(file.path, file.dated("%Y-%m"), file.name)
    return filing.steps
