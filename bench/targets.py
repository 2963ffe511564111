"""The rows that nock's speed is judged by, in groups, and the ratios that each group aims for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Group:
    """`rows` has the names of rows for each family."""

    over_pyarrow: float
    over_best: float
    rows: dict[str, list[str]]

    def members(self):
        return [(family, name) for family, names in self.rows.items() for name in names]


SCANS = ["sum int64", "sum float64", "min int64", "compare int64", "filter int64"]
SCANS += ["filter strings", "validate UTF-8"]

GROUPS = {
    "Scans": Group(5, 1.3, {"scans": SCANS}),
    "Kernels": Group(
        4,
        2.5,
        {
            "arithmetic": ["checked add int64"],
            "choice": ["if_else int64", "fill_null float64", "take int64", "take strings"],
            "strings": ["upper", "length", "zero fill", "join columns", "concatenate"],
            "search": ["contains", "regex with a literal", "regex of classes", "replace"],
            "casts": ["text to integer", "integer to text"],
            "times": ["year", "hour in a zone"],
        },
    ),
    "Hash and sort": Group(
        2.5,
        1.3,
        {
            "hashing": ["dictionary encode, 1,000 strings", "dictionary encode, 100,000 strings"],
            "sort": ["sort int64", "sort strings"],
            "groups": [
                "count distinct int64",
                "count distinct strings",
                "group by 100 integers",
                "group by 100 strings",
                "group by 1M integers",
                "group by 100K strings",
            ],
        },
    ),
    "Files": Group(
        1.6,
        1.2,
        {
            family: [
                f"{job} {table}, {form}"
                for job in ("read", "write")
                for table in ("lineitem", "flights")
            ]
            for family, form in (
                ("parquet", "zstd Parquet"),
                ("csv_files", "CSV"),
                ("ipc", "zstd IPC"),
            )
        },
    ),
}

# These do so little with each value that memory should be their limit.
STREAMING = [("scans", name) for name in SCANS] + [
    ("arithmetic", "checked add int64"),
    ("choice", "if_else int64"),
    ("choice", "fill_null float64"),
    ("strings", "length"),
    ("strings", "concatenate"),
]


def keys_under(condition):
    """Files are not cut into chunks, and the flights have one size."""
    groups = [group for name, group in GROUPS.items() if name != "Files" or not condition.chunked]
    keys = [key for group in groups for key in group.members()]
    return [key for key in keys if not (condition.rows and "flights" in key[1])]
