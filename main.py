"""Run Detection Reviewer from a checkout."""

from reviewer.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
