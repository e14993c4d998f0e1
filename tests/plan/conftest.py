import pytest

from support.federations import archive, element, table, tableset, write_federation

COLUMNS = "id long, ra double, dec double, err float, mag float, name char, extra double"
ARCHIVES = {
    "Small": ("sybase://reader@small.invalid/sky", 1e3, {}),
    "Medium": ("mysql://reader:hunter2@medium.invalid/sky", 1e6, {}),
    "Large": ("postgresql://large.invalid/sky?password=hunter2&user=reader", 1e8, {}),
    "Huge": ("sqlserver://reader:hunter2@huge.invalid/sky", 1e9, {"format": "fits"}),
    "Closed": ("postgresql://closed.invalid/sky", 1e9, {"upload_limit": 0}),
    "Tight": ("postgresql://tight.invalid/sky", 1e9, {"upload_limit": 100}),
    "Service": ("tap+https://service.invalid/tap", 1e9, {"row_limit": 50000}),
}


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    """The options for archives that are described in full, and so are never contacted."""
    archives = [
        archive(
            name,
            url,
            tableset(t=COLUMNS, u=COLUMNS),
            table("t", rows=rows, sigma=0.5),
            table("u", rows=rows, sigma="err"),
            **attributes,
        )
        for name, (url, rows, attributes) in ARCHIVES.items()
    ]
    path = tmp_path_factory.mktemp("offline") / "federation.xml"
    log = element("log", url="file:plan.log", level="warning")
    return ["--federation", write_federation(path, *archives, log)]
