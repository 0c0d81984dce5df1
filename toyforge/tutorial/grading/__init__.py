"""Grades submissions of toy/ with a teacher's lit tests, and trusts none of them."""
