"""Plain words for each state of a run: what happened, what it cost, and what to do next."""

from typing import NamedTuple

from runs.core import release
from runs.models import OwnError, Run, Status


class StatusText(NamedTuple):
    headline: str
    next_step: str
    tone: str = "info"


BILLED = "Count it as billed."
FREE = "Nothing was charged."
PARTIAL = "What it found is below, but may have gaps."

ENDINGS = {
    ("completed", "finished"): StatusText(
        "Seltz finished its research.", "Follow the footnotes to check what matters.", "good"
    ),
    ("completed", "budget_reached"): StatusText(
        "Partial result: the run used up its budget.",
        f"{PARTIAL} For more, run it again at a higher effort.",
        "warn",
    ),
    ("completed", "timeout"): StatusText(
        "Partial result: the run reached Seltz’s time limit.",
        f"{PARTIAL} For more, split it into narrower questions.",
        "warn",
    ),
    ("failed", "budget_reached"): StatusText(
        "The run used up its budget before it had anything to show.",
        f"{BILLED} Narrow the question, or run it again at a higher effort.",
        "bad",
    ),
    ("failed", "timeout"): StatusText(
        "The run reached Seltz’s time limit before it had anything to show.",
        f"{BILLED} Try a narrower question.",
        "bad",
    ),
    ("failed", "invalid_output"): StatusText(
        "Seltz could not produce data in the shape of the schema.",
        f"{BILLED} Check the schema, or ask for fewer fields, and run it again.",
        "bad",
    ),
    ("failed", "internal_error"): StatusText(
        "Something broke at Seltz.",
        f"{BILLED} The question was not at fault, so run it again.",
        "bad",
    ),
    ("cancelled", "cancelled"): StatusText(
        "The run was cancelled, so it has no result.", f"{BILLED} You can run it again."
    ),
}
REJECTIONS = {
    "INSUFFICIENT_CREDITS": StatusText(
        "Seltz refused it: the account is out of credit.",
        f"{FREE} Ask an admin to add credit at Seltz, then send it again.",
        "bad",
    ),
    OwnError.INVALID_SCHEMA: StatusText(
        "Its schema was sure to fail, so it was not sent.", f"{FREE} Edit it and send it.", "bad"
    ),
    "": StatusText("Seltz refused this request.", f"{FREE} Edit it and send it again.", "bad"),
}
WAITS = {
    "UNAUTHENTICATED": StatusText(
        "Seltz refused the API key.",
        f"{FREE} It is sent by itself once an admin has corrected SELTZ_API_KEY.",
        "bad",
    ),
    "INSUFFICIENT_CREDITS": StatusText(
        "Waiting for credit: Seltz says that the account has run out.",
        f"{FREE} It is tried every minute, and goes once an admin has added credit at Seltz.",
        "warn",
    ),
    "RATE_LIMITED": StatusText("Seltz asked us to slow down.", f"{FREE} It will be sent shortly."),
    "UNREACHABLE": StatusText(
        "Seltz cannot be reached.", f"{FREE} It is sent by itself when Seltz is back.", "warn"
    ),
    "": StatusText("Waiting to be sent to Seltz.", "Cancelling now costs nothing."),
}
TROUBLE_CODES = {"key": "UNAUTHENTICATED", "rate": "RATE_LIMITED", "unreachable": "UNREACHABLE"}
LEAVE = "You can close this page: the result will be here."
STEPS = {
    "queued": "Submitted",
    "pending": "Accepted by Seltz",
    "running": "Research began",
    "rejected": "Refused by Seltz",
}


def caveat(run: Run) -> str:
    """What must travel with a result that is passed on, if it is not simply finished."""
    return "" if run.stop_reason == "finished" else describe(run, False, "").headline


def describe(run: Run, in_doubt: bool, trouble: str) -> StatusText:
    if release.needs_an_admin(run):
        return StatusText(
            "The API key changed while this was being sent, so we cannot tell if it started.",
            "The new key shows none of our runs, and may be another organisation’s. It waits for "
            "the old key, or for an admin to look in the old account at Seltz and decide.",
            "warn",
        )
    if run.is_cancelling:
        return StatusText(
            "Cancelling.", "Seltz stops at its next step. A run may still finish first."
        )
    if run.status == Status.QUEUED:
        if in_doubt:
            return StatusText(
                "Checking that Seltz received it.",
                "It is sent again only if it surely did not start, so it is never paid for twice.",
            )
        if run.is_held:
            return StatusText(
                f"Held, because {run.get_held_because_display()}.",
                f"{FREE} Its owner or an admin can send it now, or cancel it.",
                "warn",
            )
        if run.downtime_id and trouble not in TROUBLE_CODES:
            return StatusText(
                "Checking that it was not sent before the dashboard was last stopped.",
                f"{FREE} It goes once Seltz’s list of runs has been read.",
            )
        return WAITS.get(TROUBLE_CODES.get(trouble, run.error_code), WAITS[""])
    if run.is_active:
        return _under_way(run)
    if run.status == Status.REJECTED:
        return REJECTIONS.get(run.error_code, REJECTIONS[""])
    if run.status == Status.UNCONFIRMED:
        return _unconfirmed(run)
    if run.seltz_id is None:
        return StatusText("Cancelled before Seltz started it.", f"{FREE} You can send it again.")
    return ENDINGS.get((run.status, run.stop_reason)) or StatusText(
        f"The run ended as {run.status}. Seltz’s reason: {run.stop_reason or 'none given'}.",
        f"{BILLED} seltzdash does not know that reason, so read any result with care.",
        "warn",
    )


def _under_way(run: Run) -> StatusText:
    if run.error_code == "NOT_FOUND":
        return StatusText(
            "Seltz does not show this run at the moment.",
            "The API key may be another organisation’s. Nothing is deleted, and we keep asking.",
            "warn",
        )
    if run.status == Status.PENDING:
        return StatusText("Seltz has the question, and will start soon.", LEAVE)
    return StatusText("Seltz is researching. That takes from a minute to an hour.", LEAVE)


def _unconfirmed(run: Run) -> StatusText:
    if run.error_code == OwnError.KEY_CHANGED:
        return StatusText(
            "The API key changed while this was being sent, so we cannot tell if it started.",
            "Look for it under the old key’s account at Seltz before you send it again.",
            "warn",
        )
    return StatusText(
        f"Seltz gave no clear answer to {run.tries} tries, and does not list this run.",
        "As far as can be seen, nothing was charged. Send it again when Seltz is steady.",
        "warn",
    )
