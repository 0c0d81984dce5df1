// Hardening: skip it on a first reading.

#include "toy/Hardening/ProgramErrors.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static void exitWhenOutOfMemory(Module &ir) {
  Function *malloc = ir.getFunction("malloc");
  if (!malloc)
    return;
  auto *checked =
      Function::Create(malloc->getFunctionType(), Function::InternalLinkage,
                       "malloc.checked", ir);
  malloc->replaceAllUsesWith(checked);
  checked->setReturnDoesNotAlias();
  auto addBlock = [&] {
    return BasicBlock::Create(ir.getContext(), "", checked);
  };
  IRBuilder<> builder(addBlock());
  BasicBlock *failure = addBlock(), *success = addBlock();
  Value *memory = builder.CreateCall(malloc, checked->getArg(0));
  builder.CreateCondBr(builder.CreateIsNull(memory), failure, success);
  builder.SetInsertPoint(success);
  builder.CreateRet(memory);

  builder.SetInsertPoint(failure);
  Type *integer = builder.getInt32Ty();
  auto formatted = FunctionType::get(integer, {integer, builder.getPtrTy()},
                                     /*isVarArg=*/true);
  builder.CreateCall(
      ir.getOrInsertFunction("dprintf", formatted),
      {builder.getInt32(2),
       builder.CreateGlobalString("error: the program ran out of memory\n")});
  builder.CreateCall(
      ir.getOrInsertFunction("exit", builder.getVoidTy(), integer),
      builder.getInt32(1));
  builder.CreateUnreachable();
}

/// Makes a function that flushes the output, and returns the status that it is
/// given, or 1 if any write has failed.
static Function *createOutputCheck(Module &ir) {
  IRBuilder<> builder(ir.getContext());
  Type *integer = builder.getInt32Ty(), *pointer = builder.getPtrTy();
  auto *check =
      Function::Create(FunctionType::get(integer, integer, /*isVarArg=*/false),
                       Function::InternalLinkage, "output.checked", ir);
  auto addBlock = [&] {
    return BasicBlock::Create(ir.getContext(), "", check);
  };
  builder.SetInsertPoint(addBlock());
  BasicBlock *failure = addBlock(), *success = addBlock();
  Value *stream =
      builder.CreateLoad(pointer, ir.getOrInsertGlobal("stdout", pointer));
  builder.CreateCall(ir.getOrInsertFunction("fflush", integer, pointer),
                     stream);
  // A stream remembers every failure, that of `fflush` included.
  Value *error = builder.CreateCall(
      ir.getOrInsertFunction("ferror", integer, pointer), stream);
  builder.CreateCondBr(builder.CreateIsNull(error), success, failure);
  builder.SetInsertPoint(success);
  builder.CreateRet(check->getArg(0));

  builder.SetInsertPoint(failure);
  builder.CreateCall(
      ir.getOrInsertFunction("perror", builder.getVoidTy(), pointer),
      builder.CreateGlobalString("error: cannot write the program's output"));
  builder.CreateRet(builder.getInt32(1));
  return check;
}

void toy::reportProgramErrors(Module &ir) {
  Function *main = ir.getFunction("main");
  if (!main)
    return;
  exitWhenOutOfMemory(ir);
  if (!main->getReturnType()->isIntegerTy(32))
    return;
  Function *check = createOutputCheck(ir);
  for (BasicBlock &block : *main)
    if (auto *end = dyn_cast<ReturnInst>(block.getTerminator()))
      end->setOperand(
          0, IRBuilder<>(end).CreateCall(check, end->getReturnValue()));
}
