"""Follows one program through every stage and pass of a compiler."""
