from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management import CommandError
from django.core.management.base import CommandParser
from django.http import Http404

from runs.core import permissions
from runs.core.refusal import Refused
from runs.core.submit import RunRequest
from runs.evidence import budgets
from runs.management.options import OwnCommand, find_user
from runs.models import Project, Role, User
from runs.schemas import check
from runs.schemas.response_format import SchemaError
from runs.tables import actions, batches, refresh
from runs.tables.files.limits import MAX_BYTES, TableError
from runs.tables.plan import Plan

USAGE = "Give FILE and --query for a new table, or --table with one of FILE, --query and --refresh."


class Command(OwnCommand):
    help = "Make a table from a CSV, TSV or XLSX file, or add to one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, nargs="?", help="the rows, under a header")
        parser.add_argument("--table", metavar="ID", help="the table to add to or refresh")
        parser.add_argument("--query", default="", help="a question, with {Column} placeholders")
        parser.add_argument("--schema", type=Path, metavar="FILE", help="a JSON Schema of fields")
        parser.add_argument(
            "--effort", default="", choices=list(settings.SELTZ_PRICES), help="default: Seltz's own"
        )
        parser.add_argument(
            "--check-sources",
            metavar="DOLLARS",
            help="check each answer's sources when it finishes, for at most this much",
        )
        parser.add_argument("--refresh", action="store_true", help="ask everything again")
        parser.add_argument("--project", metavar="NAME_OR_ID", help="the project of a new table")
        parser.add_argument("--user", metavar="NAME", help="who pays for the batch")
        parser.add_argument("--dry-run", action="store_true", help="only print the questions")

    def handle(self, **options: Any) -> None:
        if not options["dry_run"] and not options["user"]:
            raise CommandError("Give --user NAME to submit, or --dry-run to see the questions.")
        # Whoever can run this can read the database, so a dry run needs no name.
        user = find_user(options["user"]) if options["user"] else User(role=Role.ADMIN)
        try:
            self.describe(plan := _plan(user, **options))
            if options["dry_run"]:
                self.stdout.write("\n".join(" ".join(line.text.splitlines()) for line in plan.paid))
            elif plan.has_work:
                self.stdout.write(settings.SITE_URL + batches.start(user, plan).get_absolute_url())
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except TableError as error:
            raise CommandError(f"{options['file']}: {error}") from None
        except (SchemaError, UnicodeDecodeError) as error:
            raise CommandError(f"{options['schema']}: {error}") from None
        except ValidationError as error:
            raise CommandError(f"--check-sources: {error.message}") from None
        except Http404:
            raise CommandError(f"There is no table {options['table']}.") from None
        except (Refused, PermissionDenied) as error:
            raise CommandError(str(error)) from None

    def describe(self, plan: Plan) -> None:
        notes = [
            *plan.left_out,
            *((x.name or f"Row {x.item + 1}", x.problem) for x in plan.skipped),
        ]
        total = f"{len(plan.paid):,} to ask, for about ${plan.cost():,.2f}."
        if plan.check_cost:
            total += f" That includes at most ${plan.check_cost:,.2f} for checking sources."
        for line in filter(None, [plan.origin, *(f"{row}: {why}." for row, why in notes), total]):
            self.stderr.write(line, str)


def _plan(
    payer: User,
    file: Path | None,
    table: str | None,
    query: str,
    schema: Path | None,
    **options: Any,
) -> Plan:
    rows = None
    if file:
        with file.open("rb") as opened:
            rows = actions.File(file.name, opened.read(MAX_BYTES + 1))
    output_schema = check.validated(schema.read_text("utf-8") if schema else "")
    typed = options["check_sources"]
    budget = Decimal(0) if typed is None else budgets.parse(typed)
    asked = RunRequest(query.strip(), output_schema, options["effort"], check_budget=budget)
    if not table and rows and asked.query and not options["refresh"]:
        project = _project(payer, options["project"])
        return actions.new_table(payer, "", rows, replace(asked, project=project))
    if table and options["project"]:
        raise CommandError("A table’s work goes to its own project. Leave --project out.")
    if not table or sum(map(bool, (rows, asked.query, options["refresh"]))) != 1:
        raise CommandError(USAGE)
    if not asked.query and (schema or asked.effort or budget):
        raise CommandError(
            "--schema, --effort and --check-sources belong to a question. Give them with --query."
        )
    found = permissions.find(permissions.tables(payer), table)
    if rows:
        return actions.new_rows(found, rows)
    return actions.new_question(found, asked) if asked.query else refresh.plan(found)


def _project(payer: User, given: str | None) -> Project | None:
    try:
        return None if given is None else permissions.find_project(payer, given)
    except LookupError as error:
        raise CommandError(str(error)) from None
