"""The process around the `collect_all` command."""

import gc


def start() -> int:
    # A command's objects are mostly modules, which live to its end. The default would spend a fifth of it on them.
    gc.set_threshold(100_000)
    from collect_all.cli.main import main

    exit_code = main()
    gc.freeze()
    return exit_code


if __name__ == "__main__":
    raise SystemExit(start())
