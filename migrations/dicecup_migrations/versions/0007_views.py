"""Views of matches and of moves, for people who write SQL. A migration that rebuilds their tables must remake them."""

from alembic import op

from dicecup_migrations.views import views_for

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for view in views_for(op.get_bind().dialect.name):
        op.execute(view)
