import random

import pytest

from tunediff.engine.compare import Verdict, compare
from tunediff.engine.compare.targets import Targets
from tunediff.engine.compare.trial import Call, rule_on
from tunediff.engine.formats.loadtests import LoadTestRun, Percentile

WOBBLE = (0.98, 1.0, 1.02, 0.99, 1.01)


def run(rps, p50, p99, errors):
    percentiles = (Percentile(percent=50, ms=p50), Percentile(percent=99, ms=p99))
    return LoadTestRun(tool="test", ok_rps=rps, percentiles=percentiles, error_rate=errors)


def block(rps=1000, p50=100.5, p99=300.5, errors=0.0):
    return [run(rps * k, p50 / k, p99 / k, errors * k) for k in WOBBLE]


def play(*blocks, targets=None):
    """The calls after each block from the second, with the sides alternating."""
    rulings = [
        rule_on(blocks[:end:2], blocks[1:end:2], targets or Targets())
        for end in range(2, len(blocks) + 1)
    ]
    return [ruling.call for ruling in rulings], rulings[-1].reason


def test_a_large_gain_or_loss_is_believed_at_once():
    assert play(block(), block(2000)) == ([Call.KEEP], "It helped: successful requests +100.0%.")
    assert play(block(), block(400))[0] == [Call.HARMFUL]
    assert play(block(), block(errors=0.2))[0] == [Call.HARMFUL]


def test_a_small_gain_is_kept_only_after_it_held_twice():
    calls, reason = play(block(), block(1200), block(), block(1200))
    assert calls == [Call.ALTERNATE, Call.ALTERNATE, Call.KEEP]
    assert "held each time" in reason


def test_a_machine_that_merely_got_faster_is_no_gain():
    assert compare(block(), block(1200)).verdict == Verdict.IMPROVED
    assert play(block(), block(1200), block(1200))[0] == [Call.ALTERNATE, Call.NO_GAIN]


def test_one_lucky_block_is_no_gain():
    calls, _ = play(block(), block(1300), block(), block(1020))
    assert calls == [Call.ALTERNATE, Call.ALTERNATE, Call.NO_GAIN]


def test_a_small_loss_is_harmful_once_the_old_state_recovers():
    assert play(block(), block(800), block())[0] == [Call.ALTERNATE, Call.HARMFUL]


def test_latency_alone_is_never_believed_at_once():
    faster = block(p50=20.5, p99=40.5)
    assert play(block(), faster, block(), faster)[0] == [Call.ALTERNATE, Call.ALTERNATE, Call.KEEP]


def test_errors_that_vanish_outweigh_a_slower_median_and_the_price_is_named():
    calls, reason = play(block(errors=0.6), block(p50=201))
    assert calls == [Call.KEEP]
    assert "error rate −60.00 points" in reason
    assert "The price is p50 latency +100.0%" in reason


def test_but_not_at_the_price_of_a_target_that_was_met():
    failing, slow = block(errors=0.6), block(p50=201)
    calls, reason = play(failing, slow, failing, targets=Targets(max_p50_ms=150))
    assert calls == [Call.ALTERNATE, Call.TRADE_OFF]
    assert "p50 latency at most 150 ms" in reason


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (block(), block(3000, errors=0.05)),
        (block(errors=0.3), block(500)),
        (block(), block(p50=50.5, p99=900.5)),
        (block(), block(1100, p99=3000.5)),
    ],
    ids=[
        "faster with new errors",
        "fewer errors and fewer served",
        "median for tail",
        "a little more",
    ],
)
def test_a_trade_off_is_left_to_a_person(old, new):
    assert play(old, new, old)[0] == [Call.ALTERNATE, Call.TRADE_OFF]


def paced(pacing, *blocks):
    return [[each.model_copy(update={"pacing": pacing}) for each in runs] for runs in blocks]


@pytest.mark.parametrize("new", [block(p50=130.5, p99=200.5), block(1200, p50=130.5)])
def test_a_slower_median_is_worth_it_when_the_mean_wait_cannot_have_grown(new):
    calls, reason = play(*paced("closed", block(), new, block(), new))
    assert calls == [Call.ALTERNATE, Call.ALTERNATE, Call.KEEP]
    assert "The price is p50 latency +29.9%, because the waiting is shared more evenly" in reason

    assert play(*paced("open", block(), new, block()))[0][-1] == Call.TRADE_OFF
    strict = Targets(max_p50_ms=110)
    assert play(*paced("closed", block(), new, block()), targets=strict)[0][-1] == Call.TRADE_OFF


@pytest.mark.parametrize(
    "new", [block(800, p50=130.5, p99=200.5), block(1200, p50=130.5, p99=900.5)]
)
def test_but_not_with_fewer_served_or_a_longer_tail(new):
    assert play(*paced("closed", block(), new, block()))[0][-1] == Call.TRADE_OFF


def test_more_served_to_the_same_clients_is_worth_a_somewhat_longer_tail():
    new = block(1200, p99=400.5)
    calls, reason = play(*paced("closed", block(), new, block(), new))
    assert calls == [Call.ALTERNATE, Call.ALTERNATE, Call.KEEP]
    assert "The price is p99 latency +33.3%, because the waiting is shared less evenly" in reason

    assert play(*paced("open", block(), new, block()))[0][-1] == Call.TRADE_OFF
    strict = Targets(max_p99_ms=350)
    assert play(*paced("closed", block(), new, block()), targets=strict)[0][-1] == Call.TRADE_OFF
    assert play(*paced("closed", block(), block(p99=400.5), block()))[0][-1] == Call.HARMFUL


def test_a_longer_tail_is_harmful_once_the_lead_in_throughput_has_had_its_turns():
    def noisy(rps, p99):
        return [run(rps * k, 100.5, p99, 0) for k in (0.85, 1.15, 1, 0.92, 1.08)]

    blocks = paced("closed", *[noisy(1000, 300.5), noisy(1070, 450.5)] * 3)
    assert play(*blocks)[0] == [*[Call.ALTERNATE] * 4, Call.HARMFUL]


def test_noisy_runs_say_what_they_could_have_missed():
    noisy = [run(rps, 100.5, 300.5, 0) for rps in (700, 1300, 1000, 850, 1150)]
    calls, reason = play(noisy, noisy[::-1], noisy)
    assert calls[-1] == Call.NO_GAIN
    assert "cannot rule out up to" in reason


def test_a_steady_lead_in_noisy_runs_gets_a_third_turn_and_no_more():
    def noisy(rps):
        return [run(rps * k, 100.5, 300.5, 0) for k in (0.85, 1.15, 1, 0.92, 1.08)]

    assert play(*[noisy(1000), noisy(1130)] * 3)[0] == [*[Call.ALTERNATE] * 4, Call.KEEP]
    assert play(*[noisy(1000), noisy(1070)] * 3)[0] == [*[Call.ALTERNATE] * 4, Call.NO_GAIN]


def test_drift_seldom_keeps_a_change_that_does_nothing():
    chance = random.Random(9)

    def drifted():
        level = chance.lognormvariate(0, 0.1)
        speeds = (level * chance.lognormvariate(0, 0.04) for _ in range(5))
        return [run(1000 * k, 100 / k, 300 / k, 0) for k in speeds]

    naive = kept = 0
    for _ in range(150):
        blocks = [drifted() for _ in range(6)]
        naive += compare(*blocks[:2]).verdict == Verdict.IMPROVED
        looks = (rule_on(blocks[:n:2], blocks[1:n:2], Targets()).call for n in range(2, 7))
        kept += next(call for call in looks if call != Call.ALTERNATE) == Call.KEEP
    assert naive > 25
    assert kept < naive / 3


def with_unserved(runs, clients):
    return [
        each.model_copy(update={"connections": 900, "unserved_clients": clients}) for each in runs
    ]


def test_serving_clients_who_were_never_accepted_is_a_gain_though_the_tail_grows():
    starved, fair = with_unserved(block(), 390), with_unserved(block(p99=600.5), 0)
    calls, reason = play(starved, fair)
    assert calls == [Call.KEEP]
    assert "clients never served −43.33 points" in reason
    assert compare(fair, starved).verdict == Verdict.REGRESSED
    assert "unserved" not in [figure.name for figure in compare(fair, fair[::-1]).figures]


def test_a_warning_of_the_generator_reaches_the_comparison_once():
    limited = [each.model_copy(update={"warnings": ("It was the limit.",)}) for each in block()]
    [mismatch] = compare(block(), limited).mismatches
    assert (mismatch.text, mismatch.blocks) == ("In a run after: It was the limit.", False)
