"""Settings, errors, the console, files and downloads. Imports no other package, and knows nothing of Toy."""
