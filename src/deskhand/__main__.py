from deskhand.express.entry import main

raise SystemExit(main())
