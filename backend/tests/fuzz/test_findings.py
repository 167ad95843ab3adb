"""What the fuzzers found, written out where a saved input would depend on a recording."""

import pytest

from tests.engine.builders import BundleBuilder
from tests.fuzz.bundles import assert_analysed


@pytest.mark.parametrize(
    ("member", "text"),
    [
        ("service/shop/version", "spring-boot = 3.5.0\njava = " + "9" * 5000),
    ],
    ids=["a Java version too long for int()"],
)
def test_odd_text_breaks_no_rule(member, text):
    assert_analysed(BundleBuilder().spring().frames(member, [text]).build())
