"""Syntax trees and tidy text for many queries at once."""

import json

from support.program import batch


def texts(command, queries, *options):
    answers = batch(command, queries, *options)
    for answer in answers:
        assert answer.ok, f"{answer.query}\n{answer.diagnostics}"
    return [answer.reply["text"] for answer in answers]


def trees(queries):
    """Without the nodes' places, so that they can be compared."""

    def placeless(node):
        return {key: value for key, value in node.items() if key not in ("line", "column")}

    documents = texts("parse", queries, "--format", "json")
    return [json.loads(document, object_hook=placeless) for document in documents]
