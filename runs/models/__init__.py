from runs.models.attempt import Attempt, Downtime
from runs.models.batch import Batch, BatchKind, Slice
from runs.models.drawing import RunDrawing
from runs.models.evidence import Check, ClaimExcerpts, Review, SkippedPage, StoredPage, Wakeup
from runs.models.follow_up import FollowUp
from runs.models.notification import Delivery, Destination, Notification
from runs.models.project import Project, Work
from runs.models.review_request import ReviewRequest
from runs.models.run import ACTIVE, AT_SELTZ, CUT_OFF, EPOCH, Body, Hold, OwnError, Run, Status
from runs.models.saved_question import SavedQuestion
from runs.models.schedule import Schedule
from runs.models.schema import Schema
from runs.models.search import OutdatedDocument, SearchDocument, Urgency
from runs.models.share import ShareLink
from runs.models.sign_in import Identity, Invitation, ResetRequest
from runs.models.state import ImportState, Lease, Revision, SeltzHealth, Trouble
from runs.models.submission import Submission
from runs.models.table import Answer, Cell, Column, Question, Row, RowDrawing, Table
from runs.models.team import Team
from runs.models.token import Token
from runs.models.transition import Transition
from runs.models.user import Role, User

__all__ = [
    "ACTIVE",
    "AT_SELTZ",
    "CUT_OFF",
    "EPOCH",
    "Answer",
    "Attempt",
    "Batch",
    "BatchKind",
    "Body",
    "Cell",
    "Check",
    "ClaimExcerpts",
    "Column",
    "Delivery",
    "Destination",
    "Downtime",
    "FollowUp",
    "Hold",
    "Identity",
    "ImportState",
    "Invitation",
    "Lease",
    "Notification",
    "OutdatedDocument",
    "OwnError",
    "Project",
    "Question",
    "ResetRequest",
    "Review",
    "ReviewRequest",
    "Revision",
    "Role",
    "Row",
    "RowDrawing",
    "Run",
    "RunDrawing",
    "SavedQuestion",
    "Schedule",
    "Schema",
    "SearchDocument",
    "SeltzHealth",
    "ShareLink",
    "SkippedPage",
    "Slice",
    "Status",
    "StoredPage",
    "Submission",
    "Table",
    "Team",
    "Token",
    "Transition",
    "Trouble",
    "Urgency",
    "User",
    "Wakeup",
    "Work",
]
