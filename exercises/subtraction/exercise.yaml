format: 1
chapter: 2
compiler: 7
teaches: an operation, from its record to running code
