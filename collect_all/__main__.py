from collect_all.cli.main import main

raise SystemExit(main())
