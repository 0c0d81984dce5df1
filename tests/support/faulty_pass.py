"""The small dialect, with a pass that has each kind of fault that toyforge helps to find."""

import shutil

from support.harness import SMALL_PROJECT
from support.tiny_project import TinyProject

_PASSES = """
#include "mlir/Pass/Pass.h"
#include "llvm/Support/Debug.h"
#include <thread>

#define DEBUG_TYPE "faulty"

namespace {
struct Faulty : mlir::PassWrapper<Faulty, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Faulty)
  llvm::StringRef getArgument() const override { return "faulty"; }
  void runOnOperation() override {
    getOperation()->walk([](tally::MarkOp mark) {
      mlir::Operation *op = mark;
      mlir::Type type = mark.getStrokesAttr().getType();
      int strokes = mark.getStrokes();
      LLVM_DEBUG(llvm::dbgs() << "a mark of " << type << "\\n");
      if (op->hasAttr("erased")) {
        op->erase();
        llvm::errs() << op->getNumResults(); // erased
      } else if (op->hasAttr("overflow")) {
        llvm::errs() << 2147483647 + strokes; // overflow
      } else if (op->hasAttr("race")) {
        std::thread other([&] { ++strokes; });
        ++strokes; // race
        other.join();
      } else if (op->hasAttr("crash")) {
        __builtin_trap();
      }
    });
  }
};
mlir::PassRegistration<Faulty> registration;
}
"""


class FaultyProject(TinyProject):
    @classmethod
    def copy_to(cls, root):
        project = cls(shutil.copytree(SMALL_PROJECT, root), {})
        with project._source.open("a") as source:
            source.write(_PASSES)
        return project

    @property
    def _source(self):
        return self.root / "tally-opt/tally-opt.cpp"

    def place_of(self, fault):
        """Return the file and the line that a report should name."""
        return f"tally-opt.cpp:{self._source.read_text().partition(f'// {fault}')[0].count(chr(10)) + 1}:"

    def test_with(self, fault, *options):
        """Run a lit test of one mark with this fault."""
        file = self.root / f"test/Dialect/{fault}.mlir"
        file.write_text(f"// RUN: tally-opt %s --faulty\ntally.mark 2 {{{fault}}}\n")
        try:
            return self("test", "--path", file, *options)
        finally:
            file.unlink()
