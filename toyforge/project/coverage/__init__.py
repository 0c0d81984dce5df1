"""What tests have reached. `counts` asks LLVM's tools, `unreached` names operations and passes, `report` writes."""
