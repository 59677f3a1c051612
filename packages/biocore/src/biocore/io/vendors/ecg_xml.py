"""ECGs in XML. The root element says whose they are."""

import re
from pathlib import Path

from biocore.errors import InputError, NoWaveformError
from biocore.io.contents import Contents, ReadOptions
from biocore.io.formats import import_format

_MODULE_BY_ROOT = {
    b"RestingECG": "vendors.muse",
    b"AnnotatedECG": "vendors.ecg_carts",  # HL7 aECG
    b"restingecgdata": "vendors.ecg_carts",  # Philips
    b"ECG": "vendors.ecg_carts",  # Mortara
}
_BYTES_BEFORE_ROOT = 1 << 16


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a GE MUSE, HL7 aECG, Philips or Mortara export."""
    with path.open("rb") as file:
        start = file.read(_BYTES_BEFORE_ROOT).replace(b"\0", b"")  # so UTF-16 reads as ASCII
    if b"<!ENTITY" in start:
        raise InputError("it declares XML entities, which are not read")
    root = re.search(rb"<(?:\w+:)?(\w+)", re.sub(rb"(?s)<!--.*?(-->|$)", b"", start))
    if not root:
        raise InputError("it is not XML")
    if root[1] not in _MODULE_BY_ROOT:
        raise NoWaveformError("it is no GE MUSE, HL7 aECG, Philips or Mortara export")
    return import_format(_MODULE_BY_ROOT[root[1]]).open_file(path, options)
