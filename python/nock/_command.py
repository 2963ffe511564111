"""What pip installs as `nock`. The program itself stays in the package, with its libraries."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "nock"), sys.argv)
