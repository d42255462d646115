import sys

if sys.version_info >= (3, 7):  # noqa: UP036
    from ._launch import main
else:
    from ._too_old import main

sys.exit(main())
