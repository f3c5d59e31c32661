from lmcore.cli import main

raise SystemExit(main())
