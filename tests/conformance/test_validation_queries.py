"""The IVOA's verdicts on ADQL 2.1, and queries that archives publish."""

from support.conformance import validation_queries


def test_strict_mode_gives_every_verdict(batch, shared):
    requests = validation_queries(shared / "conformance" / "ivoa")
    assert len(requests) == 196
    answers = batch("check", requests, "--strict")
    wrong = [(a.query, a.diagnostics) for r, a in zip(requests, answers) if a.ok != r["valid"]]
    assert wrong == []
    assert not any("internal-error" in answer.codes for answer in answers)


def test_default_mode_accepts_every_valid_query(batch, shared):
    for suite in ("ivoa", "roe"):
        requests = [r for r in validation_queries(shared / "conformance" / suite) if r["valid"]]
        assert len(requests) > 10
        assert [(a.query, a.diagnostics) for a in batch("check", requests) if not a.ok] == []
