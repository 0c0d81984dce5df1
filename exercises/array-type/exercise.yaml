format: 1
chapter: 7
teaches: a type with parameters
