from django.urls import include, path
from django.views.generic import RedirectView

from runs.tables.views import edit, grow, pages

of_one_table = [
    path("", pages.show, name="table"),
    path("cells/<id:row_id>/<id:key>/", pages.cell, name="cell"),
    path("cells/<id:row_id>/<id:key>/edit/", edit.set_input, name="edit_cell"),
    path("next/", pages.next_to_review, name="next_to_review"),
    path("questions/new/", grow.add_question, name="add_question"),
    path("questions/<id:question_id>/", edit.question, name="edit_question"),
    path("rows/new/", grow.add_rows, name="add_rows"),
    path("more/", grow.find_more, name="find_more"),
    path("more/<id:run_id>/", grow.add_found, name="add_found"),
    path("refresh/", grow.ask_again, name="refresh_table"),
    path("check/", grow.check, name="check_table"),
    path("rename/", edit.rename, name="rename_table"),
    path("rows/refresh/", edit.refresh_selected, name="refresh_rows"),
    path("rows/remove/", edit.remove_rows, {"is_removed": True}, name="remove_rows"),
    path("rows/restore/", edit.remove_rows, {"is_removed": False}, name="restore_rows"),
    *(
        path(f"columns/{change}/", edit.change_column, {"change": change}, name=f"column_{change}")
        for change in ("rename", "left", "right", "hide", "show")
    ),
]
urlpatterns = [
    path("tables/", pages.index, name="table_list"),
    path("tables/new/", grow.new, name="new_table"),
    path("tables/<id:table_id>/", include(of_one_table)),
    path("runs/<id:run_id>/table/", grow.from_run, name="table_from_run"),
    path("runs/<id:run_id>/again/", grow.run_again, name="run_row_again"),
    path("batches/<id:batch_id>/", edit.show_batch, name="batch"),
    path("batches/<id:batch_id>/stop/", edit.stop, name="stop_batch"),
    path("batches/<id:batch_id>/resume/", edit.resume, name="resume_batch"),
    # Bookmarks, and messages that were sent, hold these.
    path("batches/", RedirectView.as_view(pattern_name="table_list"), name="old_batch_list"),
    path(
        "batches/new/",
        RedirectView.as_view(pattern_name="new_table", query_string=True),
        name="old_new_batch",
    ),
    path(
        "batches/<id:batch_id>/check/",
        edit.to_table,
        {"route": "check_table"},
        name="old_check_batch",
    ),
    path(
        "batches/<id:batch_id>/export.<slug:extension>",
        edit.to_table,
        {"route": "export_table"},
        name="old_export_batch",
    ),
]
