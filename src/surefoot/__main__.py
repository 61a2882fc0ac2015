import sys


def main() -> None:
    """Prompts and scripts call `status` and `gsd-tools` in loops, so those start without loading click."""
    arguments = sys.argv[1:]
    try:
        if arguments[:1] == ["gsd-tools"]:
            from surefoot.compat.main import main as command

            arguments = arguments[1:]
        elif sorted(arguments) in (["status"], ["--json", "status"]):
            from surefoot.cli.status_report import main as command
        else:
            from surefoot.cli.main import main as command
        sys.exit(command(arguments))
    except KeyboardInterrupt:  # It can come while the command is still being imported.
        sys.exit(130)


if __name__ == "__main__":
    main()
