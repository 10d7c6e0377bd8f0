"""Jobs on files and folders: in file managers, an archive manager and a merge tool."""

import contextlib
import tarfile
import zipfile

from benchmarks.tasks.mcp_agent import job, ref_in, step
from tests.harness import eventually


def papers(agent, *names):
    """A folder of files, each of which holds its own name."""
    folder = agent.folder / "Papers"
    folder.mkdir()
    for name in names:
        (folder / name).write_text(name)
    return folder


@job("Nautilus")
def nautilus_rename_and_file_away(agent):
    """Rename scan.txt to march.txt, and move it into Invoices."""
    folder = papers(agent, "scan.txt", "scan 2.txt", "notes.txt")
    (folder / "Invoices").mkdir()
    agent.launch("nautilus", folder)
    agent.steps(step("click", ref_id='cell="scan.txt"'), step("press", combo="f2"))
    agent.steps(
        step("type-text", text="march\n"),
        step("click", ref_id='cell="march.txt"'),
        step("press", combo="ctrl+x"),
        step("double-click", ref_id='cell="Invoices"'),
        step("wait", element='button="Invoices"'),
        step("press", combo="ctrl+v"),
    )
    moved = folder / "Invoices" / "march.txt"
    eventually(lambda: moved.exists() and moved.read_text() == "scan.txt")
    assert {each.name for each in folder.iterdir()} == {"Invoices", "scan 2.txt", "notes.txt"}


@job("Nautilus")
def nautilus_compress(agent):
    """Pack the two scans, and not the notes, as march.tar.xz."""
    folder = papers(agent, "scan1.txt", "scan2.txt", "notes.txt")
    agent.launch("nautilus", folder)
    agent.steps(
        step("click", ref_id='cell="scan1.txt"'),
        step("click", ref_id='cell="scan2.txt"', modifiers=["ctrl"]),
        step("right-click", ref_id='cell="scan2.txt"'),
        step("menu", path="Compress"),
    )
    agent.steps(
        step("set-value", ref_id='textfield="Archive name"', value="march"),
        step("select", ref_id="combobox", value=".tar.xz"),
        step("click", ref_id='button="Create"'),
    )

    def packed():
        unfinished = contextlib.suppress(OSError, EOFError, tarfile.TarError)
        with unfinished, tarfile.open(folder / "march.tar.xz", "r:xz") as archive:
            return archive.getnames()

    assert sorted(eventually(packed)) == ["scan1.txt", "scan2.txt"]


@job("Thunar")
def thunar_rename_several(agent):
    """Call the first two scans `invoice` instead, and leave the third."""
    folder = papers(agent, "scan1.txt", "scan2.txt", "scan3.txt")
    agent.launch("thunar", folder)
    agent.call("menu", path="List View", wait_for='cell="scan1.txt"')
    view = agent.steps(
        step("click", ref_id='cell="scan1.txt"'),
        step("click", ref_id='cell="scan2.txt"', modifiers=["ctrl"]),
        step("menu", path="Edit > Rename", wait_for='button="Apply"'),
    )
    agent.act("select", ref_in(view, "Insert / Overwrite"), value="Search & Replace")
    agent.steps(
        step("set-value", ref_id='textfield="Search For:"', value="scan"),
        step("set-value", ref_id='textfield="Replace With:"', value="invoice"),
        step("click", ref_id='button="Apply"'),
    )
    wanted = {"invoice1.txt", "invoice2.txt", "scan3.txt"}
    eventually(lambda: {each.name for each in folder.iterdir()} == wanted)
    assert (folder / "invoice2.txt").read_text() == "scan2.txt"


@job("Caja")
def caja_rename_among_icons(agent):
    """Call the second scan `invoice` instead."""
    folder = papers(agent, "scan1.txt", "scan2.txt", "scan3.txt")
    agent.launch("caja", "--no-desktop", folder)
    agent.call("wait", element='option="scan2.txt"')
    agent.steps(
        step("select", ref_id='listbox="Icon View"', value="scan2.txt"),
        # Caja enables Rename a moment after the selection, when it also updates its status.
        step("wait", element="status:scan2.txt"),
        step("press", combo="f2"),
        step("type-text", text="invoice\n"),
    )
    wanted = {"scan1.txt", "invoice.txt", "scan3.txt"}
    eventually(lambda: {each.name for each in folder.iterdir()} == wanted)


@job("File Roller")
def file_roller_update_archive(agent):
    """Take draft.txt out of trip.zip, and put the tickets and the map in."""
    path = agent.folder / "trip.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("plan.txt", "draft.txt"):
            archive.writestr(name, name)
    for name in ("tickets.txt", "map.txt", "diary.txt"):
        (agent.folder / name).write_text(name)
    agent.launch("file-roller", path)
    agent.steps(step("right-click", ref_id='cell="draft.txt"'), step("menu", path="Delete"))
    agent.act("click", 'button="Delete"', wait_for_gone='cell="draft.txt"')
    agent.act("click", 'button="Add"', wait_for='cell="map.txt"')
    agent.steps(
        step("check", ref_id="row:tickets.txt"),
        step("check", ref_id="row:map.txt"),
        step("click", ref_id='button="Add"'),
    )

    def names():
        with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return sorted(archive.namelist())

    eventually(lambda: names() == ["map.txt", "plan.txt", "tickets.txt"])


@job("Meld")
def meld_take_one_change(agent):
    """Take the new port from theirs.ini into ours.ini, and not the new host."""
    ours, theirs = agent.folder / "ours.ini", agent.folder / "theirs.ini"
    ours.write_text("host = alpha\nuser = ana\nmode = fast\nport = 80\n")
    theirs.write_text("host = beta\nuser = ana\nmode = fast\nport = 8080\n")
    agent.launch("meld", ours, theirs)
    view = agent.steps(
        step("select-text", ref_id="textfield:beta", text="8080"),
        step("click", ref_id='button="Push current change to the left"'),
    )
    agent.act("click", ref_in(view, "Save file in this pane"))
    eventually(lambda: ours.read_text() == "host = alpha\nuser = ana\nmode = fast\nport = 8080\n")
