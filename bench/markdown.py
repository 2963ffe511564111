"""Tables, and the ways that figures are written in them."""


def table(heading, lines, text_columns=1, padded=False):
    """Text goes on the left and figures on the right. Padding is for a terminal."""
    lines = [heading, *lines]
    widths = [max(3, *map(len, column)) if padded else 0 for column in zip(*lines)]

    def line(cells):
        aligned = [
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(cells, widths))
        ]
        return f"| {' | '.join(aligned)} |"

    rule = ["---" if index < text_columns else "--:" for index in range(len(heading))]
    return "\n".join([line(heading), line(rule), *map(line, lines[1:])])


def rounded(value):
    """Runs differ too much for more digits to mean anything."""
    return f"{value:,.{2 if value < 1 else 1 if value < 10 else 0}f}"


def milliseconds(seconds):
    return "" if seconds is None else rounded(seconds * 1000)


def times(ratio):
    return "" if ratio is None else f"{rounded(ratio)}x"
