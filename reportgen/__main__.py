"""`python -m reportgen` in; the same command line as `reportgen` out."""

from reportgen.cli import main

if __name__ == "__main__":
    main()
