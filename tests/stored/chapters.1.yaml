format: 1
chapters: {1: [frontend], 2: [ir]}
on_request: [2]
precompiled: [precompiled/Support.h]
together:
  Front: [lib/Empty.cpp]
features:
  frontend:
    summary: the parser
    stages: {ast: dump}
    files: [cmake/*, include/*, lib/*, precompiled/*]
    programs: {tools/toyc.cpp: []}
  ir:
    summary: the dialect
    tablegen: {include/toy/Dialect.td: {Dialect.inc: -gen-dialect-decls}}
    libraries: [MLIRIR]
    tests: [ir/*]
