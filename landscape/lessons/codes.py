"""Reads the code that a student hands in. player/shell/answers.js writes it.

A code is "LS1-", its answers with "x" between them, "z", and the CRC-32 of the answers in eight
hexadecimal digits. An answer is its slide's key, and then with "n" between them the value of each
of the slide's controls, and the option that was chosen. A value that is empty is the slide's own.
In numbers, "p" is the point, "m" the minus sign, and "k" the comma between two coordinates.
"""

import re
import unicodedata
import zlib

from landscape.lessons.files import KEY_LENGTH

Answers = dict[str, list[str]]
"""Each exercise's values as a link spells them, by its slide's key."""

_WHOLE = re.compile("ls1([0-9a-fkmnpx]+)z([0-9a-f]{8})")
_BEGUN = re.compile(r"\bls1\W\s*[0-9a-f]", re.IGNORECASE)
_PUNCTUATION = str.maketrans("pmk", ".-,")


def codes_in(text: str) -> list[Answers]:
    """Returns the sound codes in a text. Forms may wrap their lines, and change case and dashes."""
    letters = re.sub(r"<[^<>]*>|[\W_]", "", unicodedata.normalize("NFKC", text).lower())
    return [
        {
            answer[:KEY_LENGTH]: answer[KEY_LENGTH:].translate(_PUNCTUATION).split("n")
            for answer in body.split("x")
        }
        for body, checksum in _WHOLE.findall(letters)
        if zlib.crc32(body.encode()) == int(checksum, 16)
    ]


def begins_a_code(text: str) -> bool:
    return bool(_BEGUN.search(unicodedata.normalize("NFKC", text)))
