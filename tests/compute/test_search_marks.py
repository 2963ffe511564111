"""Searches that work on bitmaps of the text, against Python's `re` and string methods."""

import random
import re

import pyarrow as pa
import pytest

import nock
import nock.compute as nc

ATOMS = [
    *"aabk é中.^$",
    *r"ab \d \D \w \W \s \S \b \. \n [ab] [^a] [a-k] [^\w]".split(),
    *r"[é1] [\d.-] [^é] (a|bk) (?:a|) (a+é?)".split(),
]
REPEATS = ["", "", "", "", "?", "*", "+", "+?", "{2}", "{0,2}", "{2,}"]


@pytest.fixture(scope="module")
def texts():
    seeded = random.Random(3)
    sizes = [seeded.randrange(9 if row % 97 else 150) for row in range(700)]
    return [
        None if row % 11 == 5 else "".join(seeded.choices("aaabbkA1 .\né中", k=size))
        for row, size in enumerate(sizes)
    ]


def with_rubbish_under_nulls(texts, large=False):
    """Sliced, and with broken UTF-8 in each null row."""
    rows = [b"a", *(b"\x80a\xe4\x80" if text is None else text.encode() for text in texts)]
    valid = pa.array([True] + [text is not None for text in texts]).buffers()[1]
    _, offsets, data = pa.array(rows, pa.large_binary() if large else pa.binary()).buffers()
    kind = pa.large_string() if large else pa.string()
    return nock.array(pa.Array.from_buffers(kind, len(rows), [valid, offsets, data]))[1:]


def each(function, texts):
    return [None if text is None else function(text) for text in texts]


def random_branch(seeded):
    atoms = seeded.choices(ATOMS, k=seeded.randrange(1, 4))
    return "".join(a if a in ("^", "$", r"\b") else a + seeded.choice(REPEATS) for a in atoms)


def test_random_patterns_match_as_in_python(texts, full):
    seeded = random.Random(4)
    columns = [with_rubbish_under_nulls(texts, large) for large in (False, True)]
    for turn in range(5000 if full else 150):
        pattern = "|".join(random_branch(seeded) for _ in range(1 + (turn % 4 == 0)))
        if re.search(r"\(a\+é\?\)[*+{]", pattern):
            continue  # Python would backtrack for ever
        oracle = re.compile(pattern.replace("$", r"\Z"), re.ASCII)
        expected = each(lambda text, oracle=oracle: bool(oracle.search(text)), texts)
        column = columns[turn % 2]
        assert nc.match_substring_regex(column, pattern).to_pylist() == expected, pattern
        counts = nc.count_substring_regex(column, pattern).to_pylist()
        assert each(bool, counts) == expected, pattern


@pytest.mark.parametrize("pattern", ["k", "[r-t]", "[^k]", r"\w", r"[\W]", "Ks+", "é"])
def test_ignoring_case_knows_the_third_cases(pattern):
    column = nock.array(["K", "k", "\u212a", "\u017f", "\u212a\u017fS", "x", "É", ""])
    searched = nc.match_substring_regex(column, f"(?=){pattern}", ignore_case=True)
    assert nc.match_substring_regex(column, pattern, ignore_case=True).equals(searched)
    assert nc.match_substring_regex(column, f"(?i){pattern}").equals(searched)


def test_a_dot_is_one_byte_of_binary_and_one_character_of_text():
    assert nc.match_substring_regex(["é", "中", "ab"], "..").to_pylist() == [False, False, True]
    assert nc.match_substring_regex(["é".encode(), b"a"], "^..$").to_pylist() == [True, False]


@pytest.mark.parametrize("pattern", ["a", "a+", "[ab]", r"\s+", ".", "[^a]", r"\W+", r"\d+"])
@pytest.mark.parametrize("replacement", ["", "é" * 20])
def test_a_set_is_replaced_within_each_row(texts, pattern, replacement):
    found = nc.replace_substring_regex(with_rubbish_under_nulls(texts * 5), pattern, replacement)
    found.validate(full=True)
    expected = each(lambda text: re.sub(pattern, replacement, text, flags=re.ASCII), texts)
    assert found.to_pylist() == expected * 5


@pytest.mark.parametrize("pattern", ["a", "aa", "ab", "aba", "ab1", "a中", "a" * 64, "a" * 65])
@pytest.mark.parametrize("large", [False, True])
def test_plain_matches_neither_overlap_nor_cross_rows(texts, pattern, large):
    texts = [*texts * 4, "a" * 40, "a" * 40, "a" * 20_001]
    column = with_rubbish_under_nulls(texts, large)
    assert nc.match_substring(column, pattern).to_pylist() == each(lambda t: pattern in t, texts)
    assert nc.count_substring(column, pattern).to_pylist() == each(
        lambda t: t.count(pattern), texts
    )
    for new in ("", "x", "<longer>"):
        expected = each(lambda text, new=new: text.replace(pattern, new), texts)
        assert nc.replace_substring(column, pattern, new).to_pylist() == expected
