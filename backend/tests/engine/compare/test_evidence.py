from tests.engine.builders import overloaded_nginx, repaired_nginx
from tunediff.engine.analysis import analyze_bundle
from tunediff.engine.compare.evidence import Overlap, host_evidence


def test_a_cleared_findings_limit_has_its_number_afterwards():
    before, after = (analyze_bundle(host().build()) for host in (overloaded_nginx, repaired_nginx))
    evidence = host_evidence(before.findings[:1], [Overlap(before)], [Overlap(after)])
    (finding,) = evidence.findings
    assert finding.cleared
    assert all(row.after[0].isdigit() for row in finding.rows)
    assert finding.rows[-1].before.endswith(" of 128")
    assert finding.rows[-1].after.endswith(" of 4,096")
