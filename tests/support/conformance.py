"""The validation queries of the IVOA and of the Royal Observatory Edinburgh."""

from xml.etree import ElementTree


def validation_queries(directory):
    """Requests for --batch, each with its verdict as "valid"."""
    requests = []
    for path in sorted(directory.glob("*.xml")):
        root = ElementTree.parse(path).getroot()
        for query in root.iter("query"):
            forms = root.findall("functions/function/form") + query.findall(".//form")
            adql = query.find("adql")
            udfs = [form.text.strip() for form in forms]
            requests.append(
                {"query": adql.text, "udfs": udfs, "valid": adql.get("valid") == "true"}
            )
    return requests
