"""Where the benchmark finds the build that it times."""

from pathlib import Path

import nock

BUILD_DIR = Path(nock.__file__).parent.parent.parent
