import sys


def main() -> None:
    """Ctrl-C can come while the command line is still being imported."""
    try:
        if sys.argv[1:2] == ["gsd-tools"]:
            # Scripts call it in loops, and it has no use for the time that click takes to load.
            from surefoot.compat import main as adapter

            sys.exit(adapter.main(sys.argv[2:]))
        from surefoot.cli import main as command_line

        command_line.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
