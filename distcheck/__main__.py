import sys

from distcheck.frontends.cli.main import main

sys.exit(main())
