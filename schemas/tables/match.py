"""Tables of `match` and `audit`."""

import pyarrow as pa

from keymatch.schemas.tables.columns import column
from keymatch.schemas.tables.corpus import PAIRS

SURE = 0.99  # the confidence from which a link counts as sure
BETWEEN_WORDINGS = " = "  # in a shared concept that the abstract has in another language

_SCORE = column("score", pa.float32(), "The likelihood score; under a preset, Sim_F1.")
_CONFIDENCE = column("confidence", pa.float32(), "Probability that the two belong together.")
_SHARED = column(
    "shared_concepts", pa.list_(pa.string()), "The document's best key-concepts that the abstract has, up to six."
)
_SHARED_FIELDS = column(
    "shared_fields", pa.list_(pa.string()), "Those of `title`, `authors`, `year` and `doi` that agree."
)

MATCHES = pa.schema(
    [
        *PAIRS,
        _SCORE,
        _CONFIDENCE,
        _SHARED,
        column("runner_up_abstract_id", pa.string(), "The document's next best abstract, if any."),
        column("runner_up_abstract_score", pa.float32(), "Its score with the document."),
        column("runner_up_document_id", pa.string(), "The abstract's next best document, if any."),
        column("runner_up_document_score", pa.float32(), "Its score with the abstract."),
        column("pinned", pa.bool_(), "Whether `--pinned` asked for the link."),
        column("other_document_ids", pa.list_(pa.string()), "The document's other versions and copies."),
        column("other_abstract_ids", pa.list_(pa.string()), "The abstract's other versions and copies."),
        _SHARED_FIELDS,
    ]
)

UNMATCHED = pa.schema(
    [
        column("side", pa.string(), "`document` or `abstract`."),
        column("id", pa.string(), "The item."),
        column(
            "reason",
            pa.string(),
            "`no_candidate`, `too_weak`, `other_language`, `lost_to_rival`, `other_version`, `reprint` or "
            "`boilerplate`.",
        ),
        column("best_candidate_id", pa.string(), "Its best candidate on the other side, if any."),
        column("confidence", pa.float32(), "Probability that the two belong together."),
        column(
            "rival_id", pa.string(), "The item of its own side that won that candidate, or its version that is linked."
        ),
    ]
)

EDGES = pa.schema(
    [
        *PAIRS,
        _SCORE,
        column("precision", pa.float32(), "Sim_Precision: the share of the key-concepts that the abstract contains."),
        column("recall", pa.float32(), "Sim_Recall: the share of the abstract's content words in the key-concepts."),
        _CONFIDENCE,
    ]
)

DECIDED = "pinned", "forbidden"
DECISIONS = pa.schema([*PAIRS, column("decision", pa.string(), "`pinned` or `forbidden`, as the run was given it.")])

CORRECTED_LINKS = pa.schema([*PAIRS, column("pinned", pa.bool_(), "Whether `--pinned` asked for the link.")])

_REASON = column(
    "reason",
    pa.string(),
    "Why the row is `unchecked`; `reprint`, if the document only quotes the abstract; or `forbidden`.",
)
UNCHECKED = pa.schema([*PAIRS, _REASON])

AUDIT = pa.schema(
    [
        *PAIRS,
        column("verdict", pa.string(), "`confirmed`, `doubtful`, `wrong` or `unchecked`."),
        _CONFIDENCE,
        column("suggested_abstract_id", pa.string(), "The abstract that belongs to the document, if another does."),
        column("suggested_confidence", pa.float32(), "Probability that the suggestion is right."),
        _SCORE,
        _SHARED,
        _REASON,
        column("flags", pa.list_(pa.string()), "Faults of the abstract: `cut_off`, `boilerplate`, `whole_document`."),
        _SHARED_FIELDS,
    ]
)
