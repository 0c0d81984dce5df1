format: 1
chapter: 2
teaches: a verifier that checks what is known so far
