import lit.formats
from lit.llvm import llvm_config

config.name = "Tally"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest(execute_external=True)
llvm_config.use_default_substitutions()
llvm_config.add_tool_substitutions(["tally-opt"], [config.tally_tools_dir])
