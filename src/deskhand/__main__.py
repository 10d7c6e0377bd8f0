from deskhand.express.courier import main

raise SystemExit(main())
