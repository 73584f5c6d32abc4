"""Runs with known answers, cut from real corpora, on which the matching model is fitted and checked.

FOLDER has the subfolders `pairs` (papers and abstracts), `summaries` and `records`, each with a Parquet file per corpus
and the columns `body`, `abstract`, `lang` and perhaps `title` and `group`; and `keyphrases`, with `text` and `lang`.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import pair_codes, pairs_of
from keymatch.algorithms.matching.id_index import SIDES, IdIndexes
from keymatch.algorithms.stages.choice import gather_edges
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, SideTable
from keymatch.algorithms.stages.datasets import InMemory
from keymatch.algorithms.stages.results import Bulk
from keymatch.algorithms.top_k import top_per_item
from keymatch.pipelines.matching import Method, find_edges
from keymatch.schemas.settings.match import LinkSettings
from keymatch.schemas.tables.corpus import PAIRS, TEXTS

# Corpora that share texts, or a source, are left out of a fit together.
FAMILIES = {
    "Wikipedia": ["pairs/dewiki-lead", "summaries/klexikon-simple"],
    "eLife": ["pairs/elife", "summaries/elife-digest"],
    "trials": ["pairs/pmc-trials"],
    "ACL": ["pairs/scisummnet", "summaries/acl-titles"],
    "TALN": ["pairs/taln-fr"],
    "news": ["summaries/orangesum-fr", "keyphrases/ng-ru", "keyphrases/kpcrowd"],
    "machine learning": ["summaries/scitldr-author", "records/arxiv-cvf", "keyphrases/inspec-dev"],
}
# Typical number of pairs, and trials of about that size per task.
SIZES = {2: 12, 6: 12, 16: 10, 40: 8, 120: 6, 400: 6, 1000: 3}
MIXED_IN = "pairs/pmc-trials", "pairs/scisummnet", "summaries/scitldr-author", "summaries/orangesum-fr"
LONG = 10_000  # characters


@dataclass
class Task:
    """Each body has one or more summaries; the first is the usual one."""

    name: str
    languages: list[str]
    bodies: list[str]
    summaries: list[list[str]]
    groups: list[str | None]
    is_derived: bool = True


@dataclass
class Trial:
    task: str
    family: str
    is_derived: bool
    edges: Edges
    id_indexes: IdIndexes
    constraints: Constraints
    links: LinkSettings
    documents: np.ndarray  # the row of the task that each item comes from
    abstracts: np.ndarray
    # In a mixture of two corpora: the other's family, and its first row.
    other_family: str | None = None
    first_other: float = np.inf


def sentences(text):
    return re.split(r"(?<=[.!?])\s+", text)


def tasks_of(path, random) -> Iterator[Task]:
    """The corpus as it is, and other kinds of summary that can be cut from it."""
    rows = pq.read_table(path).to_pylist()
    language, kind = rows[0]["lang"], path.parent.name
    if kind == "keyphrases":
        split = [parts for row in rows if len(parts := sentences(row["text"])) > 3]
        rows = [{"body": " ".join(parts[2:]), "abstract": " ".join(parts[:2])} for parts in split]
    rows = [row for row in rows if row["body"] and row["abstract"]]
    bodies, abstracts, titles, groups = (
        [row.get(name) for row in rows] for name in ("body", "abstract", "title", "group")
    )
    has_titles = all(titles) and np.median([len(title) for title in titles]) > 30
    parts = [[str(part) for part in random.permutation(sentences(text))[:3] if len(part) > 40] for text in abstracts]

    def task(name, bodies, summaries, others=None, **flags):
        others = others or [[]] * len(bodies)
        return Task(
            name,
            [language] * len(bodies),
            bodies,
            [[one, *rest] for one, rest in zip(summaries, others, strict=True)],
            groups,
            **flags,
        )

    def openings(texts, shortest, longest):
        return [text[: random.integers(shortest, longest)] for text in texts]

    yield task(
        path.stem,
        bodies,
        abstracts,
        has_titles and [[title] for title in titles],
        is_derived=kind not in ("pairs", "summaries"),
    )
    is_long = np.median([len(text) for text in bodies]) > LONG
    if has_titles:
        yield task("titles", abstracts if is_long else bodies, titles)
    if kind == "pairs":
        firsts = [own[0] if own else text for own, text in zip(parts, abstracts, strict=True)]
        yield task("sentences", bodies, firsts, [own[1:] for own in parts])
        yield task("openings", openings(bodies, 800, 4000), abstracts)
        if has_titles:
            yield task("titles of papers", bodies, titles, parts)
    elif kind == "summaries" and np.median([len(text) for text in abstracts]) > 200:
        yield task("openings", openings(bodies, 600, 3000), openings(abstracts, 150, 600), parts if is_long else None)
    if kind == "pairs" or (kind == "summaries" and np.median([len(text) for text in bodies]) > 1500 and not is_long):
        # An introduction is as full of background as a lay summary is.
        cuts = [min(len(text) // 4, random.integers(1200, 2600)) for text in bodies]
        yield task(
            "introductions",
            *zip(*((text[cut:], text[:cut]) for text, cut in zip(bodies, cuts, strict=True)), strict=True),
        )


def reworded(texts, share, random):
    """Replaces about that share of each text's longer words by others that are about as common."""
    pieces = [re.split(r"(\w{4,})", text) for text in texts]
    words, counts = np.unique([word for own in pieces for word in own[1::2]] or [""], return_counts=True)
    words = words[np.argsort(-counts, kind="stable")].tolist()
    places = np.minimum(np.arange(len(words)) * np.exp(random.normal(-0.3, 0.7, len(words))), len(words) - 1)
    synonyms = {word: words[int(place)] for word, place in zip(words, places, strict=True)}
    for own in pieces:
        chosen = {word for word in sorted(set(own[1::2])) if random.random() < share}
        own[1::2] = [synonyms[word] if word in chosen else word for word in own[1::2]]
    return ["".join(own) for own in pieces]


def search(bodies, summaries, languages, links=None, groups=(None, None), claims=None, method=Method):
    """Edges, id indexes and constraints. Items are numbered by their places.

    `languages` and `groups` have a list per side; `claims` are pairs.
    """

    def batch(side, texts, languages, groups):
        columns = {"id": [f"{place:08}" for place in range(len(texts))], "text": texts, "language": languages}
        columns["group"] = groups or [None] * len(texts)
        return Batch.of(side, pa.concat_tables([TEXTS.empty_table(), pa.table(columns)], promote_options="default"))

    batches, tables = list(map(batch, SIDES, (bodies, summaries), languages, groups)), {}
    if claims:
        ids = [[f"{place:08}" for place in places] for places in zip(*claims, strict=True)]
        tables["links"] = InMemory([SideTable("links", "", Bulk(pa.table(ids, schema=PAIRS)))])
    statistics = CorpusStatistics(["en"], {one.side: one.rows for one in batches}, {})
    settings = method(links=links or LinkSettings(), is_audit=bool(claims), abstract_bytes=0)
    found = find_edges(InMemory(batches), statistics, tables, settings)
    index = found.index.single()
    return gather_edges(index, found.documents.items)[0], index.id_indexes.get(), index.constraints.get()


def halves(rows, orphans):
    """The rows that give a document, and those that give an abstract, so that this share of each has no partner."""
    alone = int(len(rows) * orphans / (1 + orphans) + 1e-9)
    return rows[: len(rows) - alone], rows[alone:]


def trial_of(task, family, documents, abstracts, summaries=None, links=None, groups=(None, None), claims=None):
    summaries, links = summaries or [task.summaries[row][0] for row in abstracts], links or LinkSettings()
    languages = [[task.languages[row] for row in rows] for rows in (documents, abstracts)]
    found = search([task.bodies[row] for row in documents], summaries, languages, links, groups, claims)
    return Trial(
        task.name,
        family,
        task.is_derived,
        *found,
        links,
        documents,
        abstracts,
    )


def random_share(random):
    return random.choice([0, 1, random.uniform(0, 0.15), random.random()], p=[0.15, 0.17, 0.13, 0.55])


def mixed_trial(task, family, other, other_family, random):
    """Among several times as many records of another corpus, which has its own share of orphans."""
    size = random.choice([40, 150, 400])
    own, more = (
        random.permutation(len(one.bodies))[:count]
        for one, count in ((task, size), (other, min(size * random.integers(2, 9), 1600)))
    )
    both = Task(
        task.name,
        task.languages + other.languages,
        [*task.bodies, *other.bodies],
        task.summaries + other.summaries,
        [],
        task.is_derived,
    )
    sides = zip(halves(own, random_share(random)), halves(more + len(task.bodies), random_share(random)), strict=True)
    return replace(
        trial_of(both, family, *map(np.concatenate, sides)), other_family=other_family, first_other=len(task.bodies)
    )


def random_trial(task, family, size, random, is_audit=False):
    """Any share of orphans; and now and then unequal sides, groups, copies, rewording, several summaries or claims."""
    rows = random.permutation(len(task.bodies))[: 1 + int(size * random.uniform(0.6, 1.6))]
    orphans = random_share(random)
    sides = [*halves(rows, orphans**3 * (random.random() < 0.6) if is_audit else orphans)]
    if random.random() < 0.2:
        side = random.integers(2)
        sides[side] = random.permutation(sides[side])[: 1 + int(len(sides[side]) * np.exp(-random.uniform(0, 5)))]
    choices = [(row, 0) for row in sides[1]]
    many, luck = (
        any(len(own) > 1 for own in task.summaries[:20]) and random.random() < 0.25 + 0.3 * is_audit,
        random.random(),
    )
    if many:
        choices = [
            (row, at) for row in sides[1] for at in range(len(task.summaries[row])) if not at or random.random() < 0.8
        ]
    elif luck < 0.1:  # Two kinds of summary, with their own shares of orphans.
        is_paired, own = np.isin(sides[1], sides[0]), random.random(2)
        choices = [
            (row, -int(random.random() < own[int(paired)])) for row, paired in zip(sides[1], is_paired, strict=True)
        ]
    sides[1], summaries = np.array([row for row, _ in choices]), [task.summaries[row][at] for row, at in choices]
    if random.random() < 0.2:
        summaries = reworded(summaries, random.uniform(0.1, 0.5), random)
    if random.random() < 0.15:
        side = random.integers(2)
        copied = np.flatnonzero(random.random(len(sides[side])) < random.random() ** 2)
        places = np.concatenate([np.arange(len(sides[side])), *[copied] * random.integers(1, 4)])
        sides[side], summaries = sides[side][places], [summaries[at] for at in places] if side else summaries
    groups = None, None
    if random.random() < 0.2:
        groups = random_groups(task.groups, *sides, random)
    if is_audit:
        return with_near_misses(
            trial_of(task, family, *sides, summaries, None, groups, random_claims(*sides, random)), random
        )
    return trial_of(
        task, family, *sides, summaries, LinkSettings(many_abstracts=bool(many or 0.1 < luck < 0.14)), groups
    )


def random_claims(documents, abstracts, random):
    """Each abstract is claimed: for its own document if that is there, except for a few, and else for a spare one."""
    place_of, moved = {row: place for place, row in enumerate(documents)}, random.choice([0, 0, 0.02, 0.1])
    own = np.array([place_of.get(row, -1) if random.random() >= moved else -1 for row in abstracts])
    spare = random.permutation(np.setdiff1d(np.arange(len(documents)), own))
    own[own < 0] = np.resize(spare if len(spare) else np.arange(len(documents)), (own < 0).sum())
    return list(zip(own, range(len(abstracts)), strict=True))


def with_near_misses(trial, random):
    """People also confuse records that are alike, so part of the wrong claims go to the best wrong document."""
    edges, (documents, abstracts) = trial.edges, pairs_of(trial.constraints.claimed)
    is_open = (trial.documents[edges.documents] != trial.abstracts[edges.abstracts]) & (
        edges.evidence["crosses_groups"] == 0
    )
    best = top_per_item(
        edges.abstracts, len(trial.abstracts), np.where(is_open, edges.evidence["flat_cosine"], -np.inf), 1
    )[abstracts, 0]
    is_moved = (trial.documents[documents] != trial.abstracts[abstracts]) & (best >= 0)
    is_moved &= random.random(len(best)) < 0.8 * random.random() ** 4
    # That document gives up its other wrong claims, so that it does not seem to take several summaries.
    documents = np.where(is_moved, np.append(edges.documents, 0)[best], documents)
    is_kept = (
        is_moved | ~np.isin(documents, documents[is_moved]) | (trial.documents[documents] == trial.abstracts[abstracts])
    )
    claimed = np.unique(pair_codes(documents, abstracts)[is_kept])
    return replace(trial, constraints=replace(trial.constraints, claimed=claimed))


def random_groups(journals, documents, abstracts, random):
    """The journals; or groups of any size, in which orphans of both sides meet."""
    if journals[0] and random.random() < 0.3:
        return [journals[row] for row in documents], [journals[row] for row in abstracts]
    size, group_of = random.choice([1, 1, 2, 3, 10, 50]), {}
    pairs = np.intersect1d(documents, abstracts)
    for side in (documents, abstracts):
        rows = np.append(pairs, random.permutation(np.setdiff1d(side, pairs)))
        group_of |= dict(zip(rows, np.arange(len(rows)), strict=True))
    places = random.permutation(len(documents) + len(abstracts))[: max(group_of.values()) + 1].argsort() // size
    return [str(places[group_of[row]]) for row in documents], [str(places[group_of[row]]) for row in abstracts]


def trials_of(path, family):
    """Those to fit on; and those to check with, by the name of their situation."""
    random, fitting, checking = np.random.default_rng(zlib.crc32(path.stem.encode())), [], []
    others = [
        (next(tasks_of(path.parents[1] / f"{name}.parquet", random)), other_family)
        for other_family, names in FAMILIES.items()
        for name in names
        if name in MIXED_IN and other_family != family
    ]
    for task in tasks_of(path, random):
        for other in random.permutation(len(others))[: 1 if task.is_derived else None]:
            fitting += [mixed_trial(task, family, *others[other], random) for _ in range(2)]
        for size, repeats in SIZES.items():
            count = repeats * (1 if task.is_derived else 3)
            fitting += [random_trial(task, family, size, random, at >= count) for at in range(count + (count + 2) // 4)]
        if not task.is_derived:
            # Siblings are rare, so only large runs show how they differ from a few true pairs.
            for orphans in (1, 1, 1, 1, 1, 1, 0.97, 0.95, 0.93, 0.9, 0.85):
                sides = halves(random.permutation(len(task.bodies))[: min(len(task.bodies) // 2 * 2, 2000)], orphans)
                fitting.append(trial_of(task, family, *sides))
            kind, rows = "papers" if path.parent.name == "pairs" else "summaries", random.permutation(len(task.bodies))
            situations = [("a third orphans", len(rows), 1 / 3), ("disjoint halves", len(rows) // 2 * 2, 1)]
            for size in (size for size in (30, 100, 300, 600, 1000) if size <= len(rows)):
                situations += [("all sizes and shares", size, orphans) for orphans in (0, 1 / 3, 0.8)]
            situations += [
                ("5 pairs", 5, 0),
                ("3 pairs and 3 + 3 orphans", 9, 0.5),
                ("1 pair", 1, 0),
                ("1 + 1 orphans", 2, 1),
            ] * 10
            for name, size, orphans in situations:
                sides = halves(random.permutation(rows)[:size], orphans)
                checking.append((f"{kind}, {name}", trial_of(task, family, *sides)))
    return fitting, checking
