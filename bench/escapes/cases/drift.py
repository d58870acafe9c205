"""The guards that need no installation: labels must fit their tree, and each other."""

import re
from collections import defaultdict
from collections.abc import Iterator

from escapes.cases.reading import WrittenCase
from escapes.cases.trees import Tree
from escapes.records.cases import whole_word


def drifted(written: WrittenCase, tree: Tree) -> Iterator[str]:
    verdicts = defaultdict(list)
    for unit in written.units:
        verdicts[unit.file, unit.symbol].append(unit.breaks)
    blobs = {file.path: file.blob for file in tree.repo.files(tree.commit)}
    contents = tree.repo.blobs([blobs[file] for file, _ in verdicts if file in blobs])
    for (file, symbol), given in verdicts.items():
        if len(set(given)) > 1:
            yield f"{symbol} in {file} is labelled both as a break and as a near miss: keep one"
        elif len(given) > 1:
            yield f"{symbol} in {file} is labelled {len(given)} times, and is one unit: keep one"
        if file not in blobs:
            yield f"{file} is labelled, but the tree has no such file: correct the path, or remove the label"
        elif blobs[file] not in contents:
            yield f"the clone lacks the content of {file}: use a full clone"
        elif not re.search(whole_word(symbol), contents[blobs[file]].decode(errors="replace")):
            yield f"{file} does not hold {symbol}: correct the symbol, or remove the label"
