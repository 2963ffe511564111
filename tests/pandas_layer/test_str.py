"""`.str` gives what pandas gives for Python's own strings."""

import random
import re
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from frame_samples import KINDS, make, plain

from nock.pandas import NockDtype

pytestmark = pytest.mark.filterwarnings("error", "ignore:This pattern is interpreted")

TEXTS = [
    *("", "a", "abc", "Hello World", "  two  words\t", "a,b,,c", "x1 y22", "-42", "+7", "007"),
    *(None, "line\nend\n", "Straße ßa", "ΟΔΟΣ ΣΑΣ' Σ", "İı ǅa ŉa ﬁn", "日本語 一二", "½ ² ٣ Ⅷ"),
    *("\u2003wide\u00a0gap\x1c", "e\u0301 é", "🏹 \u212a", "ª", "banana", "a|b", "A.B", " "),
]
LAYOUTS = [(kind, "string") for kind in KINDS] + [
    ("nock", type)
    for type in ("large_string", "string_view", "dictionary<values=string, indices=int8>")
]


def C(*arguments, **options):
    return arguments, options


SPLITS = [C(), C(n=1), C(","), C("a", n=1), C(" ", expand=True), C(n=2, expand=True)]
PLACES = [C("a"), C("é"), C(""), C("a", 2), C("a", -4, -1), C("", 3, 2), C("語", 1, 99)]
MATCHES = [
    *(C("a"), C(r"\w+"), C("[a-h]", case=False), C("A.B|ban"), C(r".*\d$"), C("a", na=False)),
    *(C("^end", flags=re.MULTILINE), C(re.compile("k", re.IGNORECASE)), C(r"\w+", flags=re.ASCII)),
]
PADS = [C(5), C(6, "é"), C(-1)]
STRIPS = [C(), C("a é"), C("")]
GROUPS = [r"(\w)(\d+)?", r"(?P<x>a)|(b)", r"(a*)", r"(?P<word>\w+)"]

CALLS = {
    **{
        name: [C()]
        for name in (
            "capitalize casefold lower swapcase title upper len isalnum isalpha isascii isdecimal "
            "isdigit islower isnumeric isspace istitle isupper"
        ).split()
    },
    **dict.fromkeys(("center", "ljust", "rjust"), PADS),
    **dict.fromkeys(("strip", "lstrip", "rstrip"), STRIPS),
    **dict.fromkeys(("find", "rfind"), PLACES),
    **dict.fromkeys(("index", "rindex"), (C(""), C("a"))),
    **dict.fromkeys(("match", "fullmatch"), MATCHES),
    **dict.fromkeys(("startswith", "endswith"), (C("a"), C(("a", "é")), C(()), C("", na=False))),
    **dict.fromkeys(("partition", "rpartition"), (C(), C("an"), C(",", expand=False), C(""))),
    **dict.fromkeys(("removeprefix", "removesuffix"), (C("a"), C(""), C("日本"), C("é"))),
    "cat": [C(), C(sep=", "), C(sep="é", na_rep="?"), C(TEXTS[::-1]), C(TEXTS[::-1], "-", "?")],
    "contains": [*MATCHES, C(".", regex=False), C("SS", case=False, regex=False)],
    "count": [C("a"), C(""), C(r"\b"), C(r"(a)(n)?"), C("(a*)(b*)"), C("[A-Z]", re.IGNORECASE)],
    "encode": [C("utf8")],
    "extract": [C(pattern, expand=expand) for pattern in GROUPS for expand in (True, False)],
    "extractall": [*map(C, GROUPS), C("(none)"), C("a")],
    "findall": [*map(C, GROUPS), C("an"), C(""), C(r"\S+")],
    "get": [C(0), C(3), C(-1), C(-4)],
    "get_dummies": [C(), C(","), C(" ", dtype=bool), C("a", dtype="Int64")],
    "join": [C("-"), C("\\1")],
    "normalize": [C("NFC"), C("NFKD")],
    "pad": [C(7), C(7, "right", "*"), C(7, "both"), C(8, "both"), C(3, "above")],
    "repeat": [C(2), C(-1), C([*range(len(TEXTS))])],
    "replace": [
        *(C("a", "é"), C("a", "", 1), C("a", "b", 0), C("", "-"), C(".", "\\1"), C({"a": "b"})),
        *(C("A", "-", case=False), C("a", "b", 0, regex=True), C(r"\s*", "_", regex=True)),
        C(r"(?P<x>\w)(\d)?", r"\2\g<x>\\\n\g<0>", 2, regex=True),
        *(C("$", "!", regex=True), C("a", r"\3", regex=True), C("(", "", regex=True)),
    ],
    "rsplit": SPLITS,
    "slice": [C(), C(1), C(1, -1), C(None, 3), C(step=-1), C(-2, None, -2), C(5, 1), C(-99, 99, 3)],
    "slice_replace": [C(1, 3, "é"), C(2), C(None, 2, "x"), C(3, 1, "x"), C(-2, -1, "x"), C()],
    "split": [
        *SPLITS,
        *(C(r"\W+"), C("an"), C(""), C("(a)|(b)", n=2), C(".", regex=True), C(r"\b", expand=True)),
        *(C("A.", regex=False), C(re.compile("A", re.IGNORECASE))),
    ],
    "translate": [C({97: "xyz", 98: None, ord("é"): 101}), C({})],
    "zfill": [C(5), C(0)],
}

FALLBACKS = [
    ("wrap", C(5)),
    ("encode", C("utf-16")),
    ("replace", C("a", lambda match: match[0].upper(), regex=True)),
    ("contains", C(r"(?i)(a)n\1")),
    ("extract", C(r"(a*)*(b)?")),
    ("count", C(r"(a)?(?(1)n|b)")),
]


def outcome(series, name, call):
    try:
        return plain(getattr(series.str, name)(*call[0], **call[1]))
    except (ValueError, re.error) as error:
        return ValueError if isinstance(error, ValueError) else re.error


def pair(texts, kind="nock", type="string"):
    labels = {"index": range(100, 100 + len(texts)), "name": "text"}
    theirs = pd.Series(texts, dtype="string[python]", **labels)
    return pd.Series(make(texts, type, kind).array, **labels), theirs


def test_no_member_is_left_out():
    members = {name for name in dir(pd.Series.str) if not name.startswith("_")}
    assert members == {*CALLS, "wrap", "decode"}


@pytest.mark.parametrize(("kind", "type"), LAYOUTS)
@pytest.mark.parametrize("name", CALLS)
def test_equals_pandas_with_no_fallback(name, kind, type):
    ours, theirs = pair(TEXTS, kind, type)
    for call in CALLS[name]:
        assert outcome(ours, name, call) == outcome(theirs, name, call), call


@pytest.mark.parametrize("texts", [[], [None, None]], ids=["empty", "nulls"])
@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"partition", "rpartition"}))
def test_equals_pandas_with_no_values(name, texts):
    ours, theirs = pair(texts)
    assert outcome(ours, name, CALLS[name][0]) == outcome(theirs, name, CALLS[name][0])


@pytest.mark.parametrize(("name", "call"), FALLBACKS)
def test_a_fallback_warns_and_equals_pandas(name, call):
    ours, theirs = pair(TEXTS)
    with pytest.warns(pd.errors.PerformanceWarning) as caught:
        assert outcome(ours, name, call) == outcome(theirs, name, call)
    assert caught[-1].filename == __file__


@pytest.mark.parametrize("kind", KINDS)
def test_results_keep_the_kind_of_dtype(kind):
    text = make(["a b", None], "string", kind).str
    assert text.upper().dtype == text.cat(["x", "y"]).dtype == f"{kind}[string]"
    assert text.len().dtype == text.count("a").dtype == f"{kind}[int64]"
    assert text.contains("a").dtype == f"{kind}[bool]"
    assert text.split().dtype == f"{kind}[list<string>]"
    assert list(text.split(expand=True).dtypes) == [f"{kind}[string]"] * 2
    assert list(text.extract("(a)").dtypes) == [f"{kind}[string]"]


@pytest.mark.parametrize("join", ["left", "right", "outer", "inner"])
def test_cat_aligns_as_pandas_does(join):
    others = [
        pd.Series(["x", "y", None], [103, 101, 7], dtype=object),
        pd.Series(["p", "q"], [101, 9], dtype="nock[string]"),
    ]
    for some in (others[0], others, pd.concat(others, axis=1)):
        ours, theirs = (s.str.cat(some, "-", "?", join) for s in pair(["a", "b", None, "d"]))
        assert plain(ours) == plain(theirs)
    with pytest.raises(TypeError, match="requires strings"):
        pair(["a"])[0].str.cat([1])


def test_an_index_has_the_methods_too():
    ours, theirs = (pd.Index(series) for series in pair(["a b", "c d", "e f"]))
    for name, call in [
        ("upper", C()),
        ("split", C(expand=True)),
        ("partition", C()),
        ("contains", C("a")),
        ("cat", C(["1", "2", "3"])),
        ("extract", C(r"(\w) (\w)")),
        ("extractall", C(r"(\w)")),
        ("get_dummies", C(" ")),
    ]:
        assert outcome(ours, name, call) == outcome(theirs, name, call), name


def test_bytes_lists_and_structs():
    data = make([b"caf\xc3\xa9", None, b""], "binary").str
    assert plain(data.decode("utf-8").array) == ["café", None, ""]
    assert plain(data.len().array) == [5, None, 0]
    assert plain(data[1:3].array) == [b"af", None, b""]
    assert plain(data[-1].array) == [0xA9, None, None]
    with pytest.warns(pd.errors.PerformanceWarning):
        assert data.decode("latin-1")[0] == "cafÃ©"
    with pytest.warns(pd.errors.PerformanceWarning), pytest.raises(UnicodeDecodeError):
        make([b"\xff"], "binary").str.decode("utf-8")

    lists = make([["a", "b", "c"], None, []], "list<string>").str
    assert plain(lists.join("+").array) == ["a+b+c", None, ""]
    assert plain(lists[-1].array) == ["c", None, None]
    assert plain(lists[::-2].array) == [["c", "a"], None, []]
    assert plain(make([{"x": 1}, None], "struct<x: int8>").str["x"].array) == [1, None]
    assert not hasattr(make([1], "int64"), "str")


def test_other_dtypes_keep_pandas_own_accessor():
    from pandas.core.strings.accessor import StringMethods

    assert type(pd.Series(["a"]).str) is type(pd.Index(["a"]).str) is pd.Series.str is StringMethods


def test_every_character_has_pythons_cases_and_classes(full):
    codes = range(0x80, 0x20000 if full else 0x3400)
    characters = [chr(code) for code in codes if not 0xD800 <= code < 0xE000]
    for part in (characters[:0x900], characters[0x900:0xD000], characters[0xD000:]):
        words = [word for c in part for word in (c, f"{c}a", f"A{c}", f"a{c}Σ")]
        series = pd.Series(words, dtype="nock[string]")
        for name, calls in CALLS.items():
            if calls == [C()] and name != "len":
                with warnings.catch_warnings():  # so many characters may leave none to spare
                    warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
                    found = getattr(series.str, name)().tolist()
                wrong = [w for w, x in zip(words, found) if x != getattr(w, name)()]
                assert wrong[:5] == [], name


def test_a_rare_character_is_seen_in_a_long_column():
    words = ["plain words"] * 300_000
    words[70_000], words[-1] = "ß", "é"
    upper = make(words, "string").str.upper()
    assert upper[upper != "PLAIN WORDS"].to_dict() == {70_000: "SS", 299_999: "É"}


ATOMS = [
    *"abkSé ٣_.",
    *r"\w \W \d \D \s \S \n \. [a-c] [^a] [^\W\d] [é-ÿ] [\sb] ß ı (?:\1)".split(),
]
ANCHORS = r"^ $ \b \B \A \Z (?<=a) (?<!\w) (?<=\b.)".split()


def random_pattern(choose, depth=0):
    def item():
        roll = choose.random()
        if roll < 0.15:
            return choose.choice(ANCHORS)
        atom = choose.choice(ATOMS)
        if roll < 0.45 and depth < 2:
            opening = choose.choice(["(", "(", "(?:", "(?=", "(?!", "(?>", "(?i:", "(?s:"])
            atom = f"{opening}{random_pattern(choose, depth + 1)})"
        return atom + choose.choice(
            ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "*+", "?+", "{2}", "{1,3}"]
        )

    branches = choose.choice([1, 1, 1, 2, 3])
    return "|".join("".join(item() for _ in range(choose.randint(0, 3))) for _ in range(branches))


def test_a_match_may_start_with_an_atomic_group():
    assert make(["bS  "], "string").str.count(r"(?>_|\w+?|\b)\b")[0] == 2
    assert make(["b"], "string").str.fullmatch(r"[a-z]?(\.+?)?+b+")[0]


def test_random_expressions_give_the_results_of_re(full):
    warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
    choose = random.Random(8)
    letters = "aabbkKsS\u212aſéÉßıİi ٣1_.\n\u2003"
    texts = ["".join(choose.choices(letters, k=choose.randint(0, 7))) for _ in range(40)]
    text = pd.Series(texts, dtype=NockDtype("string")).str
    # Python 3.11's own re never finishes with the 4,131st pattern of this seed.
    for _ in range(4000 if full else 300):
        flags = sum(flag for flag in (re.I, re.M, re.S, re.A) if choose.random() < 0.25)
        try:
            regex = re.compile(random_pattern(choose), flags)
        except re.error:  # it refers to a group that it lacks
            continue
        # Before 3.11.5, re itself goes wrong on a group with a possessive quantifier.
        if sys.version_info < (3, 11, 5) and re.search(r"\)[*?]\+", regex.pattern):
            continue
        assert text.fullmatch(regex).tolist() == [bool(regex.fullmatch(t)) for t in texts], regex
        assert text.split(regex).tolist() == [regex.split(t) for t in texts], regex
        assert np.array_equal(text.count(regex), [len(regex.findall(t)) for t in texts]), regex
        replaced = text.replace(regex, r"<\g<0>>", regex=True)
        assert replaced.tolist() == [regex.sub(r"<\g<0>>", t) for t in texts], regex
