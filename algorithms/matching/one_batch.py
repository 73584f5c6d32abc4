"""The default method's stages in turn, for collections that are one batch each."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.matching.background import AbstractTerms, Background
from keymatch.algorithms.matching.candidates import FIRST_SEARCH, AbstractIndex, Reach
from keymatch.algorithms.matching.constraints import resolve_constraints
from keymatch.algorithms.matching.content_tokens import ContentTokens, TermBags
from keymatch.algorithms.matching.edges import Documents, Edges, find_edges
from keymatch.algorithms.matching.graph import pairs_of
from keymatch.algorithms.matching.id_index import IdIndex, members_of, searched_texts
from keymatch.algorithms.matching.key_concepts import KeyConcepts, best_terms, written_concepts
from keymatch.algorithms.matching.overlap import SHOWN_CONCEPTS, concept_lists
from keymatch.algorithms.matching.scope import Scope, first_scope, leftovers
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.settings.match import LinkSettings
from keymatch.schemas.tables.corpus import PAIRS


class Side(NamedTuple):
    records: pa.Table  # as TEXTS
    tokens: Tokens


class Candidates:
    """`limit` is the number of key-concepts; `named` and `audited_rejects` are as for `resolve_constraints`."""

    def __init__(
        self,
        documents: Side,
        abstracts: Side,
        limit: int,
        links: LinkSettings,
        named: Mapping[str, pa.Table],
        audited_rejects: pa.Table | None = None,
    ) -> None:
        contents = ContentTokens.of(documents.tokens), ContentTokens.of(abstracts.tokens)
        members = [
            members_of(side.records, content, side.tokens.languages)
            for side, content in zip((documents, abstracts), contents, strict=True)
        ]
        pinned = named.get("pinned", PAIRS.empty_table())
        id_indexes, numbers = zip(*map(IdIndex.of, members, map(one_chunk, pinned.columns)), strict=True)
        self.id_indexes = id_indexes[0], id_indexes[1]
        sources = {name: f"<{name}>" for name in named}
        self.constraints, self.tables, self.unchecked = resolve_constraints(
            named, sources, self.id_indexes, links.many_abstracts, audited_rejects
        )
        self._links = links

        self._background = Background.of(*contents, searched_texts(self.id_indexes))
        best = best_terms(contents[0], TermBags.of(contents[0]), self._background.documents, limit)
        self.tables["concepts"] = written_concepts(documents.records["id"], documents.tokens.texts, contents[0], *best)
        groups = members[0]["group"].to_numpy(), members[1]["group"].to_numpy()
        self._documents = Documents(contents[0], KeyConcepts.at(contents[0], *best), numbers[0], groups[0])
        self._abstracts = AbstractTerms.of(contents[1], self._background, 2), numbers[1], groups[1]

    def edges(self) -> tuple[Edges, Callable[[Array], pa.Array]]:
        """As `choose_matching` takes them."""
        edges, shared = self._search(first_scope(self.id_indexes, self.constraints), FIRST_SEARCH)
        for last in (False, True)[: 1 + self._links.complete]:
            allowed = edges.take(edges.distinct(self.constraints.forbidden))
            more, more_shared = self._search(
                *leftovers(allowed, self.id_indexes, self.constraints, last, self._links.many_abstracts)
            )
            edges, shared = Edges.concatenate([edges, more]), np.concatenate([shared, more_shared])
        order = edges.distinct(self.constraints.forbidden)
        return edges.take(order), lambda at: concept_lists(self.tables["concepts"]["concept"], shared[order[at]])

    def _search(self, scope: Scope, reach: Reach) -> tuple[Edges, Array]:
        terms, numbers, groups = self._abstracts
        rows, columns = np.flatnonzero(scope.document[self._documents.numbers]), np.flatnonzero(scope.abstract[numbers])
        if not len(rows) or not len(columns):
            return Edges.none(), np.zeros((0, SHOWN_CONCEPTS), np.int32)
        index = AbstractIndex(terms.take(columns), numbers[columns], groups[columns], reach)
        edges, shared = find_edges(self._documents, rows, index, self._background, pairs_of(scope.required))
        kept = edges.strongest(reach.candidates)
        return edges.take(kept), shared[kept]
