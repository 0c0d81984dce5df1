"""What a chapter adds to the one before."""

import difflib
from collections.abc import Iterator

from toyforge.tutorial.generator.trees import Generator


def chapter_diff(generator: Generator, number: int, summary: bool) -> Iterator[str]:
    """Yield lines. For each feature: its changes to earlier files, which show where it plugs in, then its own files."""
    catalog, owners = generator.catalog, generator.inventory.owners
    features = list(catalog.features_of(number - 1))
    for feature in catalog.chapters[number]:
        before = generator.texts_with(features)
        features.append(feature)
        after = generator.texts_with(features)
        yield f"# Chapter {number} adds {feature}: {catalog.features[feature].summary}"
        changed = [name for name in after if after[name] != before.get(name)]
        for name in sorted(changed, key=lambda name: owners[name] == feature):
            old, new = before.get(name, "").splitlines(), after[name].splitlines()
            old_name = f"chapter{number - 1}/{name}" if name in before else "/dev/null"
            diff = list(difflib.unified_diff(old, new, old_name, f"chapter{number}/{name}", lineterm=""))
            if summary:
                added = sum(line.startswith("+") for line in diff[2:])
                yield f"{'changed' if name in before else 'new':8}{name} (+{added})"
            else:
                yield from diff
