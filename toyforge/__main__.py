from toyforge.tasks.program import main

main()
