"""For test_lowest.sh: reads, in the current folder, the formats and languages that `examples/` lacks."""

from pathlib import Path

import botocore.session
import openpyxl

import keymatch

TEXTS = {
    "ja": "図書館の研究者は潮汐発電の歴史を調べている。",
    "zh": "图书馆的研究人员正在调查潮汐发电的历史。",
    "fre": "La marée monte deux fois par jour, et le moulin à marée s'arrête dès que l'écluse est fermée.",
}
PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 80>> stream
BT /F 12 Tf 20 100 Td (A tide mill is driven by sea water held by a dam.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
"""

folder = Path("others")
folder.mkdir()
workbook = openpyxl.Workbook()
for row in [("id", "lang", "text"), *((code, code, text) for code, text in TEXTS.items())]:
    workbook.active.append(row)
workbook.save(folder / "table.xlsx")
(folder / "legacy.csv").write_text(f'id,text\nlegacy,"{TEXTS["fre"]}"\n', "cp1252")
(folder / "page.pdf").write_bytes(PDF)
(folder / "article.xml").write_text("<article><body><p>Salt marshes store carbon in the soil.</p></body></article>")

found = {row["document_id"] for row in keymatch.concepts(folder).to_pylist()}
assert found == {*TEXTS, "legacy", "page", "article"}, found

# A store on S3 commits by a conditional upload. Only the description of the service is read.
s3 = botocore.session.get_session().get_service_model("s3")
assert "IfNoneMatch" in s3.operation_model("PutObject").input_shape.members
