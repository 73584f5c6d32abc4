"""Awkward collections, made from real corpora: groups, unrelated records, versions, reprints and audits.

    python benchmarks/matching_cases.py FOLDER [CASE ...]

FOLDER is as for fit_matching.py.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from matching_trials import sentences

import keymatch

PAPERS = "pairs/taln-fr", "pairs/scisummnet", "pairs/pmc-trials", "pairs/elife", "pairs/dewiki-lead"
SUMMARIES = "summaries/scitldr-author", "summaries/orangesum-fr"
COVER = (
    "This open archive keeps and distributes research writing from every discipline, whether a journal has printed it "
    "or not. Deposits come from universities and laboratories at home and abroad. Readers may download one copy for "
    "private study, and must credit the authors."
)


def sample(name, pairs, orphans=0):
    """Documents and abstracts by id; the first `pairs` ids are on both sides."""
    table = pq.read_table(arguments.folder / f"{name}.parquet", columns=["body", "abstract"])
    rows = table.take(np.random.default_rng(0).permutation(len(table))[: pairs + 2 * orphans]).to_pylist()
    named = [(f"{name}/{place:04}", row) for place, row in enumerate(rows)]
    documents = {key: row["body"] for key, row in named[: pairs + orphans]}
    return documents, {key: row["abstract"] for key, row in named[:pairs] + named[pairs + orphans :]}


def errors(links, pairs):
    wrong = [row for row in links if row["document_id"] != row["abstract_id"]]
    sure = sum(row["confidence"] >= 0.99 for row in wrong)
    return f"{len(wrong)} wrong ({sure} at 0.99) + {pairs - len(links) + len(wrong)} missed"


def verdicts(rows):
    return dict(Counter(row["verdict"] for row in rows))


def groups():
    for name in (*PAPERS, *SUMMARIES):
        sides = sample(name, 300, 150)
        figures = [f"no groups: {errors(keymatch.match(*sides).to_pylist(), 300)}"]
        for size in (3, 2, 1):
            rows = [
                [{"id": key, "text": text, "group": at // size} for at, (key, text) in enumerate(side.items())]
                for side in sides
            ]
            figures.append(f"groups of {size}: {errors(keymatch.match(*rows, group_by='group').to_pylist(), 300)}")
        audit = keymatch.audit(*rows, links=list(zip(*sides, strict=True)), group_by="group").to_pylist()
        yield (
            name,
            *figures,
            f"wrong claims: {verdicts(row for row in audit if row['document_id'] != row['abstract_id'])}",
        )


def unrelated():
    more = sample("pairs/pmc-trials", 2000)
    for name in ("pairs/taln-fr", "pairs/scisummnet", "pairs/dewiki-lead", *SUMMARIES):
        sides, links, edges = sample(name, 200, 100), [], []
        for inputs in (sides, [own | other for own, other in zip(sides, more, strict=True)]):
            tables = keymatch.tables_of(keymatch.match(*inputs))
            links.append(errors([row for row in tables["matches"].to_pylist() if row["document_id"] in sides[0]], 200))
            own = (row for row in tables["edges"].to_pylist() if row["document_id"] in sides[0])
            edges.append({(row["document_id"], row["abstract_id"]): row["confidence"] for row in own})
        changes = np.array([abs(edges[0].get(pair, 0) - edges[1].get(pair, 0)) for pair in edges[0] | edges[1]])
        yield name, *links, f"largest change {changes.max():.2f}, {(changes > 0.2).sum()} above 0.2"


def revised(text, seed):
    """A fifth of the sentences is dropped, and one word in twenty is changed."""
    random = np.random.default_rng(seed)
    words = " ".join(one for at, one in enumerate(sentences(text)) if not at or random.random() > 0.2).split()
    return " ".join(word if random.random() > 0.05 else words[random.integers(len(words))] for word in words)


def versions():
    for name in (*PAPERS, *SUMMARIES):
        sides, figures = sample(name, 200, 50), []
        chosen = list(sides[0])[:40]
        for kind, side, count in (
            ("as it is", 0, 0),
            ("2 versions", 0, 1),
            ("3 versions", 0, 2),
            ("3 copies", 0, 2),
            ("3 abstracts", 1, 2),
        ):
            more = {
                f"{key}#{at}": sides[side][key] if "copies" in kind else revised(sides[side][key], at)
                for key in chosen
                for at in range(count)
            }
            links = keymatch.match(*(own | more if at == side else own for at, own in enumerate(sides))).to_pylist()
            right = [
                row for row in links if row["document_id"].split("#")[0] == row["abstract_id"].split("#")[0] in chosen
            ]
            whole = sum(len(row["other_document_ids"] + row["other_abstract_ids"]) == count for row in right)
            figures.append(
                f"{kind}: {len(right)}, {sum(row['confidence'] >= 0.99 for row in right)} sure, {whole} whole"
            )
        yield f"{name}, of 40", *figures


def reprints():
    for name in PAPERS:
        (documents, abstracts), figures = sample(name, 200), []
        chosen = list(documents)[:10]
        errata = {
            f"erratum {key}": f"Erratum\n\nThe abstract was misprinted. It should read:\n{abstracts[key]}"
            for key in chosen
        }
        listing = {"listing": "\n\n".join(list(abstracts.values())[:40])}
        with_own = {key: f"{abstracts[key]}\n\n{text}" for key, text in documents.items()}
        missing = {key: text for key, text in documents.items() if key not in chosen}
        for kind, papers in (("papers", documents), ("with their abstracts", with_own), ("10 missing", missing)):
            found = (
                errors(keymatch.match(papers | more, abstracts).to_pylist(), len(papers)) for more in (errata, listing)
            )
            figures.append(f"{kind}: {'; '.join(found)}")
        covered = [
            documents | {key: f"{COVER}\n\n{documents[key]}" for key in list(documents)[:count]}
            for count in (10, 50, 200)
        ]
        firsts = [keymatch.audit(own, abstracts | {chosen[0]: COVER}).to_pylist()[0] for own in covered]
        yield name, *figures, f"cover notice: {[(row['verdict'], *row['flags']) for row in firsts]}"


def summaries():
    """Each third of an abstract is a summary. For `match`, 30 documents and 30 abstracts have no partner."""
    for name in PAPERS:
        documents, abstracts = sample(name, 100, 30)
        parts = {key: np.array_split(sentences(text), 3) for key, text in abstracts.items()}
        thirds = {f"{key}#{at}": " ".join(own[at]) for key, own in parts.items() if len(own[2]) for at in range(3)}
        claims = [(key.split("#")[0], key) for key in thirds if key.split("#")[0] in documents]
        claimed = [
            {key: texts[key] for key in keys}
            for texts, keys in zip((documents, thirds), zip(*claims, strict=True), strict=True)
        ]
        links = keymatch.match(documents, thirds, many_abstracts=True).to_pylist()
        links = [row | {"abstract_id": row["abstract_id"].split("#")[0]} for row in links]
        yield (
            name,
            f"audit: {verdicts(keymatch.audit(*claimed, links=claims).to_pylist())}",
            f"match: {errors(links, len(claims))}",
        )


def swaps():
    """5% of the abstracts move on by one, and 5% are replaced by those of papers that are not there."""
    for name in (*PAPERS, *SUMMARIES):
        documents, abstracts = sample(name, 500, 25)
        keys, texts = list(abstracts)[:500], list(abstracts.values())
        claimed = dict(zip(keys, [texts[24], *texts[:24], *texts[500:], *texts[50:500]], strict=True))
        rows = keymatch.audit({key: documents[key] for key in keys}, claimed).to_pylist()
        flags = Counter(flag for row in rows for flag in row["flags"])
        yield (
            name,
            f"swapped {verdicts(rows[:25])}",
            f"foreign {verdicts(rows[25:50])}",
            f"right {verdicts(rows[50:])}",
            f"flags {dict(flags)}",
        )


if __name__ == "__main__":
    cases = {case.__name__: case for case in (groups, unrelated, versions, reprints, summaries, swaps)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=list(cases), metavar="CASE", help=", ".join(cases))
    arguments = parser.parse_args()
    for case in arguments.cases:
        print(case)
        for row in cases[case]():
            print(f"| {' | '.join(row)} |", flush=True)
