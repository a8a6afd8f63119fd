from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.management import BaseCommand, CommandError
from django.core.management.base import CommandParser

from runs.core import spending, submit
from runs.management.options import find_user
from runs.schemas import check
from runs.schemas.response_format import SchemaError
from runs.tables import batches, plan
from runs.tables.files.limits import MAX_BYTES, TableError


class Command(BaseCommand):
    help = "Ask one question about every row of a CSV, TSV or XLSX file."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--query", required=True, help="with {Column} placeholders")
        parser.add_argument("--schema", type=Path, metavar="FILE")
        parser.add_argument("--effort", default="", choices=list(settings.SELTZ_PRICES))
        parser.add_argument("--user", metavar="NAME", help="who owns and pays for the batch")
        parser.add_argument("--dry-run", action="store_true", help="only print the questions")

    def handle(
        self, file: Path, query: str, schema: Path | None, effort: str, **options: Any
    ) -> None:
        if not options["dry_run"] and not options["user"]:
            raise CommandError("Give --user NAME to submit, or --dry-run to see the questions.")
        try:
            with file.open("rb") as rows:
                planned = plan.make(rows.read(MAX_BYTES + 1), query.strip(), submit.MAX_QUERY)
            output_schema = check.validated(schema.read_text("utf-8") if schema else "")
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except TableError as error:
            raise CommandError(f"{file}: {error}") from None
        except (SchemaError, UnicodeDecodeError) as error:
            raise CommandError(f"{schema}: {error}") from None
        self.stderr.write(planned.origin, str)
        for row in planned.set_aside:
            self.stderr.write(f"Line {row.line}: {row.problem}.", str)
        count = len(planned.questions)
        self.stderr.write(
            f"{count:,} to ask, for about ${count * spending.price(effort):,.2f}.", str
        )
        if options["dry_run"]:
            self.stdout.write("\n".join(" ".join(q.splitlines()) for q in planned.questions))
            return
        ask, owner = (
            submit.RunRequest(query.strip(), output_schema, effort),
            find_user(options["user"]),
        )
        try:
            batch = batches.start(owner, ask, planned, file.name, trial=False)
        except (spending.OverLimit, PermissionDenied) as error:
            raise CommandError(str(error)) from None
        self.stdout.write(settings.SITE_URL + batch.get_absolute_url())
