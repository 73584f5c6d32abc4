"""`match` and `audit` as a Beam graph."""

import dataclasses
import math

import apache_beam as beam

from keymatch.formats.finding import find_files
from keymatch.pipelines.matching import Method, choose_matching, find_edges
from keymatch.pipelines.running import Job
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.storage import files
from keymatch.storage.workspace import Workspace
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.datasets import OnBeam, collections_of
from keymatch.transforms.side_tables import read_side_tables

TABLES = ("matches", "unmatched", "edges", "decisions", "concepts", "document_frequencies", "rejects")
BEST_PACKING = 5  # of prose, in any format


def match_corpus(
    corpus: Corpus, method: Method, audit: AuditSettings | None, workspace: Workspace
) -> list[beam.PCollection]:
    """The results of each stage that has an output."""
    tables = side_tables(corpus.batches.pipeline, method, workspace, audit)
    statistics = beam.pvalue.AsSingleton(corpus.statistics)
    edges = find_edges(OnBeam(workspace, corpus.batches), statistics, tables, method)
    return collections_of(edges.frequencies, edges.index, edges.concepts, choose_matching(edges, method))


def side_tables(
    root: beam.Pipeline, method: Method, workspace: Workspace, audit: AuditSettings | None = None
) -> dict[str, OnBeam]:
    locations = {
        "pinned": method.links.pinned,
        "forbidden": method.links.forbidden,
        "links": audit.links if audit else None,
    }
    tables = read_side_tables(root, locations | {"black_list": method.paper.black_list}, workspace)
    return {name: OnBeam(workspace, table) for name, table in tables.items()}


def job(
    documents: str,
    abstracts: str,
    reading: ReadSettings,
    search: SearchSettings,
    paper: PaperSettings,
    links: LinkSettings,
    audit: AuditSettings | None = None,
    keep: KeepSettings | None = None,
) -> Job:
    kept = keep or KeepSettings()

    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        collections = (
            Collection("document", documents, search.group_by, kept_columns=kept.columns_of("document")),
            Collection(
                "abstract",
                abstracts,
                search.group_by,
                kept_columns=kept.columns_of("abstract"),
                may_lack_texts=audit is not None,
            ),
        )
        corpus = pipeline | ReadCorpus(collections, reading, workspace)
        size = (
            BEST_PACKING * sum(file.size for file in find_files(abstracts)) if files.is_local(abstracts) else math.inf
        )
        return [*corpus, *match_corpus(corpus, Method(search, links, paper, audit is not None, size), audit, workspace)]

    inputs, settings = {"documents": documents, "abstracts": abstracts}, [reading, search, paper, links, kept]
    if audit:
        # The report's command names the claims again, and is run in another folder.
        located = dataclasses.replace(audit, links=audit.links and files.absolute(audit.links))
        return Job("audit", inputs, [*settings, located], ("audit", "corrected_links", *TABLES), build)
    return Job("match", inputs, settings, TABLES, build)
