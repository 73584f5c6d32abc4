"""`match` and `audit`: document frequencies → key-concepts → edges → a global matching."""

import apache_beam as beam

from keymatch.algorithms.matching.candidates import FIRST_SEARCH, PAPER_SEARCH
from keymatch.algorithms.text.terms import Ngrams
from keymatch.pipelines.running import Job
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.storage.staging import Workspace
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies
from keymatch.transforms.matching.combine import ChooseMatching, SearchWider
from keymatch.transforms.matching.concepts import ChooseKeyConcepts, ExtractKxConcepts
from keymatch.transforms.matching.roster import TakeRoster
from keymatch.transforms.matching.search import DescribeAbstracts, SearchCandidates, SearchInputs
from keymatch.transforms.matching.statistics import CountTerms

TABLES = ("matches", "unmatched", "edges", "decisions", "concepts", "document_frequencies", "rejects")


def match_corpus(
    corpus: Corpus,
    search: SearchSettings,
    paper: PaperSettings,
    links: LinkSettings,
    audit: AuditSettings | None,
    workspace: Workspace,
) -> dict[str, beam.PCollection]:
    """The results of each stage that has an output, and the edges."""
    rules, limit = paper.rules, search.key_concepts or paper.key_concepts
    longest = max(2, rules.max_words) if rules else 2
    statistics = corpus | CountTerms(longest, workspace)
    pair_files = {"pinned": links.pinned, "forbidden": links.forbidden, "links": audit.links if audit else None}
    roster = statistics | TakeRoster(pair_files, links.many_abstracts, workspace, corpus.batches if audit else None)

    if rules:
        frequencies = corpus.side("document") | CountFrequencies(Ngrams(rules.max_words), corpus.census, workspace)
        extract = ExtractKxConcepts(limit, rules, frequencies, corpus.census, workspace, paper.black_list)
    else:
        frequencies = statistics.in_documents
        extract = ChooseKeyConcepts(limit, frequencies, workspace)
    concepts = statistics.documents | extract

    abstracts = statistics.abstracts | DescribeAbstracts(longest, statistics, roster, workspace)
    inputs = SearchInputs(concepts, abstracts, statistics, roster, search.index_megabytes, workspace)
    edges = roster | SearchCandidates("Scoring candidate pairs", inputs, PAPER_SEARCH if rules else FIRST_SEARCH)
    if not rules:
        edges = edges | "Wider" >> SearchWider(inputs, links)
        if links.complete:
            edges = edges | "Last" >> SearchWider(inputs, links, last=True)

    matching = edges | ChooseMatching(links, roster, workspace, by_paper=rules is not None, audit=audit is not None)
    return {"roster": roster, "frequencies": frequencies, "concepts": concepts, "edges": edges, "matching": matching}


def job(
    documents: str,
    abstracts: str,
    reading: ReadSettings,
    search: SearchSettings,
    paper: PaperSettings,
    links: LinkSettings,
    audit: AuditSettings | None = None,
) -> Job:
    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        collections = (
            Collection("document", documents, search.group_by),
            Collection("abstract", abstracts, search.group_by, may_lack_texts=audit is not None),
        )
        corpus = pipeline | ReadCorpus(collections, reading, workspace)
        return [*corpus, *match_corpus(corpus, search, paper, links, audit, workspace).values()]

    inputs, settings = {"documents": documents, "abstracts": abstracts}, [reading, search, paper, links]
    if audit:
        return Job("audit", inputs, [*settings, audit], ("audit", *TABLES), build)
    return Job("match", inputs, settings, TABLES, build)
