from tests.bot.conftest import bench, hub  # noqa: F401
