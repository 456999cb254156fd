from tests.support.hub import hub  # noqa: F401
from tests.support.postgres import database_url, postgres  # noqa: F401
