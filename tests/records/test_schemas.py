from pathlib import Path

from escapes.records.schemas import schemas


def test_the_published_schemas_are_those_of_the_models():
    folder = Path(__file__).parents[2] / "schemas"
    published = {path.name: path.read_text() for path in folder.glob("*.schema.json")}
    assert published == schemas(), "run scripts/schemas"
