"""Has gdb print MLIR's operations, values, types and attributes as IR. It calls the functions in Describe.cpp."""

from __future__ import annotations

from typing import Any

import gdb

# The function for each of MLIR's handles, and the member with its pointer. An op class derives from OpState.
_HANDLES = {
    "mlir::OpState": ("toyforgeOperation", "state"),
    "mlir::Value": ("toyforgeValue", "impl"),
    "mlir::Type": ("toyforgeType", "impl"),
    "mlir::Attribute": ("toyforgeAttribute", "impl"),
}


class _Printer:
    def __init__(self, function: str, pointer: int, shows_address: bool = False) -> None:
        self._function, self._pointer, self._shows_address = function, pointer, shows_address

    def to_string(self) -> str:
        if not self._pointer:
            return "<null>"
        try:
            found = gdb.parse_and_eval(f"((const char *(*)(void *)) {self._function})((void *) {self._pointer})")
            text: str = found.string(errors="replace").strip()
        except gdb.error:
            # A core file cannot run a call, and a variable may not have its value yet.
            return f"<{self._pointer:#x}>"
        return f"({self._pointer:#x}) {text}" if self._shows_address else text


def _lookup(value: Any) -> _Printer | None:
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_PTR and kind.target().strip_typedefs().tag == "mlir::Operation":
        return _Printer("toyforgeOperation", int(value), shows_address=True)
    if kind.tag == "mlir::Operation" and value.address is not None:
        return _Printer("toyforgeOperation", int(value.address))
    if kind.tag in _HANDLES:
        function, member = _HANDLES[kind.tag]
        return _Printer(function, int(value[member]))
    bases = (field for field in kind.fields() if field.is_base_class) if kind.code == gdb.TYPE_CODE_STRUCT else ()
    return next(filter(None, (_lookup(value.cast(base.type)) for base in bases)), None)


gdb.pretty_printers.append(_lookup)
# A backtrace must not run the program's code, and a call that crashes must leave the program as it was.
gdb.execute("set print raw-frame-arguments on")
gdb.execute("set unwindonsignal on")
