"""The table of files, sorted and filtered here so that the page holds only the rows on screen."""

from collections.abc import Sequence

from biocore.viewer.tool import Reply


def arrange(rows: Sequence[Reply], words: str, key: str, descending: bool) -> list[int]:
    """Return the positions of the `rows` whose text holds all the `words`, sorted by `key`.

    Failed files have no numbers to sort by, and stay on top. Files still waiting come last.

    >>> rows = [{"name": "a.edf", "usable": 0.9}, {"name": "b.edf", "usable": 0.4}]
    >>> arrange(rows, "EDF", "usable", descending=False)
    [1, 0]
    """
    wanted = words.casefold().split()
    ranked = []
    failed = []
    blank = []
    for number, row in enumerate(rows):
        if wanted and not _mentions(row, wanted):
            continue
        if row.get(key) is not None:
            ranked.append(number)
        elif row["status"] == "failed":
            failed.append(number)
        else:
            blank.append(number)
    if key != "name":  # the files come in the order of their names, with 2 before 10
        ranked.sort(key=lambda number: rows[number][key], reverse=descending)
    elif descending:
        ranked.reverse()
    return failed + ranked + blank


def _mentions(row: Reply, words: Sequence[str]) -> bool:
    text = " ".join(cell for cell in row.values() if isinstance(cell, str)).casefold()
    return all(word in text for word in words)
