import sys

from keymatch.cli import main

sys.exit(main())
