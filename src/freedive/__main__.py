"""Run the command as `python -m freedive`."""

from freedive.cli import main

if __name__ == "__main__":
    main()
