"""`keymatch report`: a finished result as one web page."""
