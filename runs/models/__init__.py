from runs.models.attempt import Attempt, Downtime
from runs.models.batch import Batch, BatchRow
from runs.models.evidence import Check, Review, StoredPage
from runs.models.notification import Delivery, Destination, Notification
from runs.models.run import ACTIVE, AT_SELTZ, CUT_OFF, EPOCH, Body, Hold, OwnError, Run, Status
from runs.models.saved_question import SavedQuestion
from runs.models.schedule import Schedule
from runs.models.share import ShareLink
from runs.models.state import ImportState, Lease, Revision, SeltzHealth, Trouble
from runs.models.submission import Submission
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
    "Delivery",
    "Destination",
    "Downtime",
    "Hold",
    "ImportState",
    "Lease",
    "Notification",
    "OwnError",
    "Review",
    "Revision",
    "Role",
    "Run",
    "SavedQuestion",
    "Schedule",
    "SeltzHealth",
    "ShareLink",
    "Status",
    "StoredPage",
    "Submission",
    "Team",
    "Token",
    "Transition",
    "Trouble",
    "User",
]
