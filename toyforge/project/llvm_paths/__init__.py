"""Gives LLVM's paths to a project that asks for them in its own way. docs/dependencies.md has the rules.

`usage` reads how the project uses each variable, `meaning` says which path a variable stands for, and `offers` turns
that into options for CMake. llvm/OfferPaths.cmake and llvm/RedirectPaths.cmake are the other end.
"""
