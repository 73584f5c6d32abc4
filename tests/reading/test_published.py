import pytest

from keymatch.cli import main
from support import SHARED, needs_corpora, rows_of


@needs_corpora
@pytest.mark.parametrize(("documents", "abstracts", "count"), [("jats", "jats", 14), ("pdf", "tei", 3)])
def test_published_articles_match_their_own_abstracts(documents, abstracts, count, tmp_path):
    folder = SHARED / "formats"
    assert main(["match", str(folder / documents), str(folder / abstracts), "-o", str(tmp_path / "out")]) == 0
    links = [row["document_id"] == row["abstract_id"] for row in rows_of(tmp_path / "out", "matches")]
    assert links == [True] * count
