from runs.core.submit import RunRequest
from runs.tables import actions, batches


def numbered(count, more=""):
    return "A\n" + "".join(f"Firm {number}{more}\n" for number in range(count))


def start_batch(owner, rows, query="{A}", schema="", trial=False):
    """The first batch of a new table."""
    file = actions.File("rows.csv", rows.encode())
    return batches.start(
        owner, actions.new_table(owner, "", file, RunRequest(query, schema)), trial
    )
