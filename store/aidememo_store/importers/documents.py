"""Streams the records of a JSON document, or of JSON lines."""

import codecs
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, cast

from aidememo_store.base.documents import check_json, check_size, parse_json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.progress import Progress
from aidememo_store.transfer.inputs import filled_lines, size_of
from aidememo_store.transfer.reading import Json

_CHUNK_BYTES = 1 << 20
_GAP = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()

Found = tuple[str, Json | InvalidInput]
"""Where it was, and a record or why there is none."""


def json_records(file: BinaryIO, name: str, key: str, progress: Progress) -> Iterator[Found]:
    """Read records: one a line, or from a list that is the document or is under its `key`."""
    if not file.seekable():
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield from json_records(cast(BinaryIO, copy), name, key, progress)
        return
    origin = file.tell()
    start = _start_of_list(file.read(_CHUNK_BYTES), key)
    file.seek(origin + (start or 0))
    if start:
        yield from _items(file, progress)
        return
    for number, line in filled_lines(file, name, progress):
        try:
            yield f"line {number}", parse_json(line)
        except InvalidInput as error:
            yield f"line {number}", error


def _start_of_list(head: bytes, key: str) -> int | None:
    if bare := re.match(rb"(?:\xef\xbb\xbf)?\s*\[(?=\s*[{\]])", head):
        return bare.end()
    if opening := re.search(rb'"%b"\s*:\s*\[' % key.encode(), head):
        # This closes the document only if the key is its own, and not one inside a record.
        with suppress(InvalidInput):
            parse_json(head[: opening.end()] + b"]}")
            return opening.end()
    return None


def _items(file: BinaryIO, progress: Progress) -> Iterator[Found]:
    decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
    text, at, number, size = "", 0, 1, size_of(file)
    while True:
        if gap := _GAP.match(text, at):
            at = gap.end()
        if text.startswith("]", at):
            return
        where = f"record {number}"
        try:
            item, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            try:
                more = _more(file, text[at:].encode(errors="replace"))
            except InvalidInput as error:
                yield where, InvalidInput(f"{error}; nothing after it could be read")
                return
            text, at = text[at:] + decode(more), 0
            progress("Reading", file.tell(), size)
        else:
            yield where, item if isinstance(item, dict) else InvalidInput("not a JSON object")
            number += 1


def _more(file: BinaryIO, unfinished: bytes) -> bytes:
    """Read enough to double what there is of an unfinished record."""
    check_size(len(unfinished), "it is damaged, or it")
    check_json(unfinished, "it is damaged, or it")
    if not (more := file.read(max(len(unfinished), _CHUNK_BYTES))):
        raise InvalidInput("damaged or cut short")
    return more
