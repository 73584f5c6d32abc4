"""What tables call their columns. A list is a series of steps; the names of one step have equal rights."""

# An id that says so is taken on trust.
_OWN_IDS = {"document": ["id", "document_id"], "abstract": ["id", "abstract_id"], "query": ["id"]}
_NAMED_IDS = "doc_id paper_id article_id source_id record_id identifier uid"
_PUBLIC_IDS = "key pmid doi pmcid arxiv_id"
IDS = {
    "document": [*_OWN_IDS["document"], _NAMED_IDS, _PUBLIC_IDS, "url", "abstract_id"],
    "abstract": [*_OWN_IDS["abstract"], _NAMED_IDS, _PUBLIC_IDS, "url", "document_id"],
    "query": [*_OWN_IDS["query"], "query_id qid topic_id"],
}
TRUSTED_IDS = ["id", "document_id", "abstract_id", *_NAMED_IDS.split(), *IDS["query"][1].split()]
_VENDORS_IDS = (
    "eid ut_unique_wos_id ut_unique_id lens_id publication_id central_id eprintid corpus_id pui store_id "
    "accession_number embase_accession_id an internal_id uuid handle citation_key pubmed_id medline_pmid "
    "di item_doi identifier_doi identifier_uri link"
)

ABSTRACTS = [
    "abstract abstract_text abstract_note description_abstract",
    "abstract_inverted_index",
    "summary",
    "highlights",
    "tldr",
]
_RARE_ABSTRACTS = ["ab", "abstracts paper_abstract", "descriptions"]
TEXTS = {
    "document": [
        *("text", "body full_text body_text content contents", "document article"),
        *(*ABSTRACTS, "snippet", *_RARE_ABSTRACTS, "description"),
    ],
    "abstract": [*ABSTRACTS, "text", "content contents description", *_RARE_ABSTRACTS],
    "query": ["query", "text"],
}
NO_BODIES = [*ABSTRACTS, *_RARE_ABSTRACTS, "description"]

# A record takes the first of these that it has filled in.
FIELDS = {
    "title": "title article_title document_title item_title paper_title primary_title titles ti display_name",
    "language": "lang language language_iso language_of_original_document article_language la",
    "authors": (
        "authors author author_names author_full_names contributor_author creators creator authorships "
        "authorships_author_display_name authorships_raw_author_name author_string af au"
    ),
    "year": (
        "year publication_year pub_year published_year year_published py issued date_issued publication_date "
        "date_published date_of_publication pub_date cover_date published date"
    ),
    "doi": "doi di item_doi identifier_doi digital_object_identifier external_ids id_number",
}


def own_ids(side: str) -> list[str]:
    return _OWN_IDS.get(side, ["id"])


def possible_ids(side: str) -> list[str]:
    """In order of preference. Stores hold ids that were chosen by it, so a new name goes to the end."""
    steps = IDS.get(side, ["id"])
    return [name for step in [*steps[:3], "reference_id ut", *steps[3:], _VENDORS_IDS] for name in step.split()]
