"""Turn a classifier's saved outputs into an evaluation report."""

from reportgen.archive.verifying import Verification
from reportgen.errors import InputError, ReportgenError
from reportgen.report import Report, compare, evaluate, read_report, verify
from reportgen.version import __version__

__all__ = [
    "InputError",
    "Report",
    "ReportgenError",
    "Verification",
    "__version__",
    "compare",
    "evaluate",
    "read_report",
    "verify",
]
