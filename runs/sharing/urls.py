from django.urls import path

from runs.sharing.views import exports, public_links

urlpatterns = [
    path("runs/<id:run_id>/export.<slug:extension>", exports.run, name="export_run"),
    path("tables/<id:table_id>/export.<slug:extension>", exports.table, name="export_table"),
    path("runs/<id:run_id>/share/", public_links.manage, name="share_run"),
    path("runs/<id:run_id>/share/<id:link_id>/revoke/", public_links.revoke, name="revoke_link"),
    path("tables/<id:table_id>/share/", public_links.manage_table, name="share_table"),
    path(
        "tables/<id:table_id>/share/<id:link_id>/revoke/",
        public_links.revoke_of_table,
        name="revoke_table_link",
    ),
    path("shared/<slug:token>/", public_links.show, name="public_link"),
]
