"""The release number, for the package's metadata and for every report's record."""

__version__ = "0.2.0"
