"""The order of the stages of `match`, `audit` and `ingest`, on Beam or in memory.

Document frequencies → key-concepts → candidate edges → a global matching.
"""

import dataclasses
import math
from collections.abc import Mapping
from typing import TypeGuard

from keymatch.algorithms.stages import joins
from keymatch.algorithms.stages.batches import (
    DocumentBatch,
    TokenizedBatch,
    count_batch,
    is_abstracts,
    is_documents,
    tokenize_batch,
)
from keymatch.algorithms.stages.choice import Matching, choose_links
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, SideTable
from keymatch.algorithms.stages.corpus_index import CorpusIndex, index_corpus
from keymatch.algorithms.stages.datasets import Dataset
from keymatch.algorithms.stages.frequencies import COUNTING, FrequencyShard, add_counts, finish_shard
from keymatch.algorithms.stages.key_concepts import extract_key_concepts
from keymatch.algorithms.stages.results import Staged
from keymatch.algorithms.stages.scoring import search_broadcast
from keymatch.algorithms.stages.searches import Search, plan_first_search, plan_wider_search
from keymatch.algorithms.text.terms import Ngrams, Stems
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.match import LinkSettings, PaperSettings, SearchSettings
from keymatch.storage.models import SentenceEncoder

SEARCHES = "Scoring candidate pairs", "Searching wider for the rest", "Searching once more"
_INDEX_PER_TEXT_BYTE = 30  # at most


@dataclasses.dataclass(frozen=True)
class Method:
    search: SearchSettings = dataclasses.field(default_factory=SearchSettings)
    links: LinkSettings = dataclasses.field(default_factory=LinkSettings)
    paper: PaperSettings = dataclasses.field(default_factory=PaperSettings)
    is_audit: bool = False
    # A bound on their texts. Where they are few, the graph leaves out the joins, which take a second to set up.
    abstract_bytes: float = math.inf

    @property
    def encoder(self) -> SentenceEncoder | None:
        if self.search.model and self.paper.preset:
            raise UsageError("--model cannot be used with --preset, which is the paper's system as it was")
        return SentenceEncoder(self.search.model) if self.search.model else None

    @property
    def index_megabytes(self) -> float:
        """Infinite where the index is sure to fit."""
        fits = self.abstract_bytes * _INDEX_PER_TEXT_BYTE < self.search.index_megabytes * 1e6
        return math.inf if fits else self.search.index_megabytes


@dataclasses.dataclass(frozen=True)
class Edges:
    frequencies: Dataset[FrequencyShard]
    index: Dataset[CorpusIndex]
    concepts: Dataset[DocumentBatch]
    documents: Dataset[DocumentBatch]  # with their edges
    abstracts: Dataset[TokenizedBatch]
    search: Dataset[Search]  # the last


def find_edges(
    batches: Dataset[Batch],
    statistics: CorpusStatistics,
    tables: Mapping[str, Dataset[SideTable]],
    method: Method,
    earlier: Dataset[Staged] | None = None,
) -> Edges:
    """`tables` are any of "pinned", "forbidden", "links" and "black_list".

    `earlier` is what `ingest` has kept: batches, frequencies, items and links. Only pairs with a new end are scored.
    """
    rules, links, megabytes = method.paper.rules, method.links, method.index_megabytes
    published = None if earlier else Ngrams.name if rules else Stems.name

    tokenized: Dataset[Staged] = batches.map(COUNTING, tokenize_batch, statistics, rules)
    known = tokenized.union(earlier) if earlier else tokenized
    totals = known.combine_per_key(COUNTING, add_counts, count_batch, statistics, rules, published == Stems.name)
    frequencies = totals.map(COUNTING, finish_shard, statistics, published)

    pairs = (table for name, table in tables.items() if name != "black_list")
    items = tokenized.union(earlier.filter(_is_no_shard)) if earlier else tokenized  # Those are in the totals.
    index = items.union(frequencies, *pairs).combine_globally(
        COUNTING, index_corpus, links.many_abstracts, method.is_audit
    )

    limit, black_list = method.search.key_concepts or method.paper.key_concepts, tables.get("black_list")
    abstracts = known.filter(is_abstracts)
    documents = concepts = known.filter(is_documents).map(
        "Extracting key-concepts",
        extract_key_concepts,
        index.single(),
        limit,
        method.encoder is not None,
        rules,
        statistics if rules else None,
        black_list.single() if black_list else None,
    )

    search = index.map(COUNTING, plan_first_search, rules is not None, megabytes)
    documents = _search(SEARCHES[0], documents, abstracts, search.single(), megabytes)
    for stage in () if rules else SEARCHES[1 : 2 + links.complete]:
        search = documents.union(search).combine_globally(
            stage, plan_wider_search, links.many_abstracts, megabytes, method.encoder
        )
        documents = _search(stage, documents, abstracts, search.single(), megabytes)
    return Edges(frequencies, index, concepts, documents, abstracts, search)


def choose_matching(edges: Edges, method: Method) -> Dataset[Matching]:
    by_paper = method.paper.preset is not None
    return edges.documents.union(edges.search).combine_globally(
        "Choosing the matching", choose_links, method.links, by_paper, method.encoder
    )


def _is_no_shard(result: Staged) -> TypeGuard[Staged]:
    return not isinstance(result, FrequencyShard)


def _search(
    stage: str, documents: Dataset[DocumentBatch], abstracts: Dataset[TokenizedBatch], search: Search, megabytes: float
) -> Dataset[DocumentBatch]:
    """Each batch takes one of the two ways, as the size of the index says."""
    searched = documents.map(stage, search_broadcast, search)
    if megabytes == math.inf:
        return searched
    terms = documents.union(abstracts).map(stage, joins.partition_terms, search)
    postings = terms.group(stage, joins.look_up_terms)
    candidates = postings.union(documents).group(stage, joins.find_candidates, search)
    tokens = candidates.map(stage, joins.ask_for_abstracts, search).group(stage, joins.send_abstracts, search)
    return searched.union(tokens.union(candidates).group(stage, joins.score_candidates, search))
