"""Toy and its seven chapters: one provider of a Project."""
