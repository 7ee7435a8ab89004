"""The `tfdoctor` program."""

import sys

from tfdoctor.base.search_path import prefer_own_libraries


def main() -> None:
    prefer_own_libraries()
    try:
        from tfdoctor.cli.main import run
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(run())


if __name__ == "__main__":
    main()
