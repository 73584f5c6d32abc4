"""Settings dataclasses. They import no third-party library, so that help is quick."""
