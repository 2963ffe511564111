"""Searching 1.5 million short strings."""

import data
from harness import call

COUNT = data.size(1_500_000)


def search(function, polars, sql, **options):
    return lambda: call(
        function, data.strings(COUNT), polars=lambda s: polars(s.str), sql=sql, **options
    )


def regex(pattern):
    sql = f"regexp_matches(a, '{pattern}')"
    return search("match_substring_regex", lambda s: s.contains(pattern), sql, pattern=pattern)


ROWS = {
    "contains": search(
        "match_substring",
        lambda s: s.contains("the", literal=True),
        "contains(a, 'the')",
        pattern="the",
    ),
    "starts with": search(
        "starts_with", lambda s: s.starts_with("te"), "starts_with(a, 'te')", pattern="te"
    ),
    "count a letter": search(
        "count_substring", lambda s: s.count_matches("e", literal=True), None, pattern="e"
    ),
    "like": search(
        "match_like", lambda s: s.contains("^t.*ea.$"), "a like 't%ea_'", pattern="t%ea_"
    ),
    "regex with a literal": regex("th.*s$"),
    "regex of classes": regex("[A-Z][aeiou]+ "),
    "regex of alternatives": regex("foo|bar|the"),
    "contains a letter": search(
        "match_substring", lambda s: s.contains("e", literal=True), "contains(a, 'e')", pattern="e"
    ),
    "replace a set": search(
        "replace_substring_regex",
        lambda s: s.replace_all("[aeiou]+", "_"),
        "regexp_replace(a, '[aeiou]+', '_', 'g')",
        pattern="[aeiou]+",
        replacement="_",
    ),
    "replace": search(
        "replace_substring",
        lambda s: s.replace_all("te", "TE!", literal=True),
        "replace(a, 'te', 'TE!')",
        pattern="te",
        replacement="TE!",
    ),
    "split": search("split_pattern", lambda s: s.split(" "), "split(a, ' ')", pattern=" "),
}
