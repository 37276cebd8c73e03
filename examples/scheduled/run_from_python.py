"""What `reportgen run weekly.toml --dry-run` does, from Python. Remove `dry_run` to send."""

import logging
import sys
from pathlib import Path

import reportgen

logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
logging.getLogger("reportgen.jobs").setLevel(logging.INFO)

outcome = reportgen.run(Path(__file__).with_name("weekly.toml"), dry_run=True)
for delivery in outcome.deliveries:
    print(delivery)
sys.exit(outcome.exit_code)
