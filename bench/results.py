"""What was measured, as the processes of a benchmark hand it on."""

import json
from dataclasses import asdict, dataclass, field

from paths import BUILD_DIR

FOLDER = BUILD_DIR / "bench_results"


@dataclass
class Result:
    """Seconds, each the best of several runs, and peaks of memory in bytes."""

    nock: float | None
    peers: dict[str, float] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    peaks: dict[str, int] = field(default_factory=dict)

    @property
    def best_peer(self):
        return min(self.peers, key=self.peers.get)

    def ratio(self, peer=None):
        """How many times as fast as a peer nock is, or as the best."""
        return self.peers[peer or self.best_peer] / self.nock


def save(condition, family, results, notes):
    FOLDER.mkdir(exist_ok=True)
    content = {"rows": {name: asdict(result) for name, result in results.items()}, "notes": notes}
    (FOLDER / f"{condition}.{family}.json").write_text(json.dumps(content))


def load(condition):
    """The results and the notes, each by family and name."""
    results, notes = {}, {}
    for path in sorted(FOLDER.glob(f"{condition}.*.json")):
        family, content = path.name.split(".")[1], json.loads(path.read_text())
        results |= {(family, name): Result(**row) for name, row in content["rows"].items()}
        notes |= {(family, name): note for name, note in content["notes"].items()}
    return results, notes
