"""Writes federation files, and reads the plans that come of them."""

import json
import xml.etree.ElementTree as ET

from support.program import adqlc

VOSI = "http://www.ivoa.net/xml/VOSITables/v1.0"


def element(tag, /, *children, **attributes):
    """A Python keyword, such as `as`, takes a trailing underscore."""
    made = ET.Element(tag, {key.rstrip("_"): str(value) for key, value in attributes.items()})
    made.extend(children)
    return made


def archive(name, url, *children, **attributes):
    return element("archive", element("replica", url=url), *children, name=name, **attributes)


def table(name, **settings):
    return element("table", name=name, **settings)


def tableset(**tables):
    """Each table is given as "id long, ra double"."""
    root = ET.Element(f"{{{VOSI}}}tableset")
    schema = ET.SubElement(root, "schema")
    ET.SubElement(schema, "name").text = "default"
    for name, columns in tables.items():
        described = ET.SubElement(schema, "table")
        ET.SubElement(described, "name").text = name
        for column_name, datatype in (column.split() for column in columns.split(",")):
            column = ET.SubElement(described, "column")
            ET.SubElement(column, "name").text = column_name
            ET.SubElement(column, "dataType").text = datatype
    return root


def write_federation(path, *children):
    ET.ElementTree(element("federation", *children, version=1)).write(path, encoding="utf-8")
    return path


def plan_of(query, *options):
    return json.loads(adqlc("plan", "--format", "json", *options, stdin=query).stdout)


def nodes(plan):
    """The plans of a tree, in the order in which they finish."""
    return [node for child in plan["children"] for node in nodes(child)] + [plan]


def route(plan):
    """The tree in short, as in "B(A(local))": each archive, then those that feed it."""
    name = plan["node"]["archive"] or "local"
    return name + (f"({', '.join(map(route, plan['children']))})" if plan["children"] else "")
