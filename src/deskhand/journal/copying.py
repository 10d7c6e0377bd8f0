"""Copying a tree with all that belongs to it, and comparing two files in full."""

import errno
from itertools import zip_longest

from deskhand.journal.disk import Disk
from deskhand.journal.view import Stamp, walk

# From a file with several names to its first copy.
Links = dict[tuple[int, int], str]


def copy_tree(disk: Disk, original: str, copy: str) -> None:
    """Each file is compared with its copy, which also shows one that changed meanwhile."""
    links: Links = {}
    folders = []
    for source, stamp in walk(disk, original):
        target = copy + source[len(original) :]
        copy_entry(disk, source, stamp, target, links)
        if stamp.kind == "folder":
            folders.append((source, target))
        elif not same_bytes(disk, source, target):
            raise OSError(errno.EBUSY, "It changed while it was being copied", source)
    # Last, since a folder may be read-only, and adding to it changes its time.
    for source, target in reversed(folders):
        disk.copy_metadata(source, target)


def copy_entry(disk: Disk, source: str, stamp: Stamp, target: str, links: Links) -> None:
    """Of a folder, this makes an empty and private one."""
    key = (stamp.device, stamp.inode)
    if stamp.kind == "folder":
        disk.make_folder(target, 0o700)
    elif stamp.kind == "link":
        disk.copy_link(source, target)
    elif stamp.kind == "special":
        raise OSError(errno.EINVAL, "A pipe, socket or device cannot be copied", source)
    elif key in links:
        disk.link(links[key], target)
    else:
        disk.copy_file(source, target)
        if stamp.links > 1:
            links[key] = target


def same_bytes(disk: Disk, one: str, other: str) -> bool:
    return all(a == b for a, b in zip_longest(disk.chunks(one), disk.chunks(other)))
