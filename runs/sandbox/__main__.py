import argparse
import contextlib

from runs.sandbox.server import Server
from runs.sandbox.service import Sandbox

parser = argparse.ArgumentParser(description="A local stand-in for Seltz, with invented data.")
parser.add_argument("--port", type=int, default=8001)
parser.add_argument("--database", default=":memory:", help="the SQLite file that keeps its runs")
parser.add_argument("--pages-url", default="", help="where browsers reach the cited pages")
parser.add_argument("--slow", action="store_true", help="take about as long as Seltz does")
options = parser.parse_args()

with contextlib.suppress(KeyboardInterrupt):
    sandbox = Sandbox(options.database, options.pages_url, slow=options.slow)
    Server(sandbox, options.port).serve_forever()
