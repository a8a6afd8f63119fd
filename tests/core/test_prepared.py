from runs.models import User
from runs.models.prepared import prepared


def test_one_compilation_serves_every_value(analyst, colleague):
    compiled = []

    @prepared
    def people(is_active, ids, other_than):
        compiled.append(is_active)
        found = User.objects.filter(is_active=is_active, pk__in=ids)
        return found.exclude(username=other_than).order_by("id")

    both = [analyst.pk, colleague.pk]
    assert people(True, ids=both, other_than="it's") == sorted(
        [analyst, colleague], key=lambda u: u.pk
    )
    assert people(True, ids=both, other_than=analyst.username) == [colleague]
    assert people(True, ids=[analyst.pk], other_than="") == [analyst]
    assert people(True, ids=[], other_than="") == []
    assert people(False, ids=both, other_than="") == []
    assert compiled == [True, False]
