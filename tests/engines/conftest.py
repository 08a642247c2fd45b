import pytest


@pytest.fixture(scope="session")
def spark():
    from pyspark.sql import SparkSession

    options = {
        "driver.bindAddress": "127.0.0.1",
        "driver.host": "127.0.0.1",
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.shuffle.partitions": "2",
    }
    session = (
        SparkSession.builder.master("local[2]")
        .config(map={f"spark.{key}": value for key, value in options.items()})
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture(params=["duckdb", "spark"])
def engine(request):
    if request.param == "spark":
        request.getfixturevalue(
            "spark"
        )  # reportgen then works in this session, which saves starting one a test
    return request.param
