"""The recipe photo-sort, which moves pictures into folders by month."""

from deskhand.tasks.recipes.builtin.files import IMAGES, files_in
from deskhand.tasks.recipes.builtin.moves import MovePlanner
from deskhand.tasks.recipes.context import Context
from deskhand.tasks.shapes import StepFields

_PHOTOS = (*IMAGES, "tif", "tiff", "bmp")


def plan(context: Context) -> list[StepFields]:
    moves = MovePlanner(context.root)
    for file in files_in(context):
        if file.extension in _PHOTOS:
            moves.move(file.path, file.dated("%Y-%m"), file.name)
    return moves.steps
