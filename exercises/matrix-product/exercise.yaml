format: 1
chapter: 5
compiler: 7
teaches: lowering a sum to loops
