import sys


def main() -> None:
    """Ctrl-C can come while the command line is still being imported."""
    try:
        from surefoot.cli import main as command_line

        command_line.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
