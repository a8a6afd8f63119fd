from runs.models.attempt import Attempt, Gap
from runs.models.batch import Batch, BatchRow
from runs.models.evidence import Check, Review, StoredPage
from runs.models.notice import Delivery, Destination, Notice
from runs.models.run import ACTIVE, AT_SELTZ, CUT_OFF, EPOCH, Body, OwnError, Run, Status
from runs.models.saved_question import SavedQuestion
from runs.models.schedule import Schedule
from runs.models.share import ShareLink
from runs.models.state import Connection, ImportState, Lease, Revision, Trouble
from runs.models.team import Team
from runs.models.token import Token
from runs.models.transition import Transition
from runs.models.user import Role, User

__all__ = [
    "ACTIVE",
    "AT_SELTZ",
    "CUT_OFF",
    "EPOCH",
    "Attempt",
    "Batch",
    "BatchRow",
    "Body",
    "Check",
    "Connection",
    "Delivery",
    "Destination",
    "Gap",
    "ImportState",
    "Lease",
    "Notice",
    "OwnError",
    "Review",
    "Revision",
    "Role",
    "Run",
    "SavedQuestion",
    "Schedule",
    "ShareLink",
    "Status",
    "StoredPage",
    "Team",
    "Token",
    "Transition",
    "Trouble",
    "User",
]
