"""What downloads-cleanup does, with no plan, no journal and no way back: plain_cleanup.py FOLDER"""

import hashlib
import os
import sys
from collections import defaultdict

FOLDERS = {"jpg": "images", "pdf": "documents", "zip": "archives", "mp4": "media", "py": "code"}

os.chdir(sys.argv[1])
by_size, targets = defaultdict(list), {}
for entry in os.scandir():
    by_size[entry.stat().st_size].append(entry.name)
    targets[entry.name] = FOLDERS.get(entry.name.rpartition(".")[2], "other")
for names in by_size.values():
    seen = set()
    for name in sorted(names, key=lambda name: (len(name), name)) if len(names) > 1 else ():
        with open(name, "rb") as file:
            digest = hashlib.sha256(file.read()).digest()
        if digest in seen:
            targets[name] = ".trash"
        seen.add(digest)
for folder in set(targets.values()):
    os.mkdir(folder)
for name, folder in targets.items():
    os.rename(name, f"{folder}/{name}")
os.sync()
