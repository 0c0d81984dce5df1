"""Just enough of MLIR's bytecode container to read and replace the payloads of attributes and types."""

import io
from dataclasses import dataclass

_PAYLOADS, _OFFSETS = 2, 3


def read_varint(stream):
    """The count of zero bits at the bottom of the first byte is the count of bytes that follow."""
    first = stream.read(1)[0]
    if first == 0:
        return int.from_bytes(stream.read(8), "little")
    size = (first & -first).bit_length()
    return int.from_bytes(bytes([first]) + stream.read(size - 1), "little") >> size


def varints(*numbers):
    def one(number):
        size = max(1, -(-number.bit_length() // 7))
        if size > 8:
            return b"\0" + number.to_bytes(8, "little")
        return ((number << size) | (1 << (size - 1))).to_bytes(size, "little")

    return b"".join(map(one, numbers))


@dataclass
class Entry:
    dialect: int
    is_native: bool
    payload: bytes


class Bytecode:
    def __init__(self, content):
        stream = io.BytesIO(content)
        assert stream.read(4) == b"ML\xefR"
        read_varint(stream)
        self.header = content[: content.index(0, stream.tell()) + 1]
        stream.seek(len(self.header))
        self.sections = {}
        while kind := stream.read(1):
            assert kind[0] < 0x80, "aligned sections are not supported"
            self.sections[kind[0]] = stream.read(read_varint(stream))

        offsets, payloads = io.BytesIO(self.sections[_OFFSETS]), io.BytesIO(self.sections[_PAYLOADS])
        attributes, types = read_varint(offsets), read_varint(offsets)
        entries = []
        while len(entries) < attributes + types:
            dialect = read_varint(offsets)
            for _ in range(read_varint(offsets)):
                size, is_native = divmod(read_varint(offsets), 2)
                entries.append(Entry(dialect, bool(is_native), payloads.read(size)))
        self.attributes, self.types = entries[:attributes], entries[attributes:]

    def __bytes__(self):
        entries = self.attributes + self.types
        offsets = b"".join(varints(each.dialect, 1, len(each.payload) * 2 + each.is_native) for each in entries)
        sections = self.sections | {
            _PAYLOADS: b"".join(each.payload for each in entries),
            _OFFSETS: varints(len(self.attributes), len(self.types)) + offsets,
        }
        return self.header + b"".join(bytes([kind]) + varints(len(data)) + data for kind, data in sections.items())
