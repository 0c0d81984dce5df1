"""What only a checkout of toyforge needs: its own tests, its linters and Toy's benchmarks. No wheel has it."""
