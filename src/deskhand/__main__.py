"""`python -m deskhand`, which is the same as the command."""

from deskhand.fastpath.entry import main

raise SystemExit(main())
